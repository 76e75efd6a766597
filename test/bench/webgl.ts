// What the yardstick runs first in each page: the built package, with default settings.
import { installWebGL } from 'unplugin-softshade/webgl'

installWebGL()
