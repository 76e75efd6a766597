// A control for each uniform that reflection lists.
import type { ShaderFile, Values } from '../gallery/demo.ts'
import { parseColor, settingsOf, type Setting } from '../gallery/settings.ts'
import { byId, create } from './dom.ts'

/** By demo and declaration, so that a setting outlasts every edit but one of its own line. */
const chosen = new Map<string, number[]>()

/** Gives values that follow the controls. */
export function showControls(demo: string, files: ShaderFile[], onChange: () => void): Values {
  const settings = new Map(files.flatMap(settingsOf).map((setting) => [setting.name, setting]))
  const values: Values = {}
  const rows = [...settings.values()].flatMap((setting) => {
    const key = demo + JSON.stringify(setting)
    const numbers = (values[setting.name] = chosen.get(key) ?? [...setting.initial])
    chosen.set(key, numbers)
    if (setting.kind === 'color') return colorRow(setting, numbers)
    return numbers.map((_, i) => (setting.kind === 'bool' ? switchRow : sliderRow)(setting, numbers, i))
  })
  byId('controls').replaceChildren(...rows)
  byId('controls').oninput = onChange
  return values
}

function row(name: string, input: HTMLInputElement, apply: () => string): HTMLElement {
  const output = create('output', {}, apply())
  input.ariaLabel = name
  input.oninput = () => (output.value = apply())
  return create('label', {}, create('span', {}, name), output, input)
}

const componentName = ({ name, initial }: Setting, i: number): string =>
  initial.length > 1 ? `${name}.${'xyzw'[i]}` : name

function sliderRow(setting: Setting, numbers: number[], i: number): HTMLElement {
  const { kind, min, max } = setting
  const step = kind === 'int' ? '1' : 'any'
  const input = create('input', { type: 'range', min: `${min}`, max: `${max}`, step, value: `${numbers[i]}` })
  return row(componentName(setting, i), input, () => {
    input.style.setProperty('--filled', `${(100 * (input.valueAsNumber - min)) / (max - min)}%`)
    return (numbers[i] = input.valueAsNumber).toFixed(kind === 'int' ? 0 : 2)
  })
}

function switchRow(setting: Setting, numbers: number[], i: number): HTMLElement {
  const input = create('input', { type: 'checkbox', checked: !!numbers[i] })
  return row(componentName(setting, i), input, () => `${!!(numbers[i] = +input.checked)}`)
}

function colorRow({ name }: Setting, numbers: number[]): HTMLElement {
  const digits = numbers.map((part) =>
    Math.round(part * 255)
      .toString(16)
      .padStart(2, '0'),
  )
  const input = create('input', { type: 'color', value: `#${digits.join('')}` })
  return row(name, input, () => {
    numbers.splice(0, 3, ...parseColor(input.value))
    return input.value
  })
}
