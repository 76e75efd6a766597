// `node --import unplugin-softshade/register app.js` lets plain Node import shaders.
import { register } from 'node:module'

register(new URL('./plugin/node-hooks.ts', import.meta.url))
