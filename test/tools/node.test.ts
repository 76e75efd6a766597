import { describe } from 'vitest'
import { testRegister } from '../plugin/register.ts'
import { installNode } from './install.ts'

describe.each(['20.19', '22', '24', '26'])('Node %s', (version) => testRegister(() => installNode(version)))
