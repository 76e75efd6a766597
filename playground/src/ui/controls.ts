// A control for each uniform that reflection lists.
import type { ShaderFile, Values } from '../gallery/demo.ts'
import { parseColor, settingsOf, type Setting } from '../gallery/settings.ts'
import type { Work } from '../work.ts'
import { byId, create } from './dom.ts'

/** So a choice outlasts every edit but one of its own declaration. */
const keyOf = ({ name, type, min, max, initial }: Setting): string =>
  [name, type, min, max, initial].join(' ')

/** Gives values that follow the controls. Those that the user moves go into `chosen` too. */
export function showControls(files: ShaderFile[], chosen: Work['controls'], onChange: () => void): Values {
  const settings = new Map(files.flatMap(settingsOf).map((setting) => [setting.name, setting]))
  const values: Values = {}
  const rows = [...settings.values()].flatMap((setting) => {
    const key = keyOf(setting)
    const numbers = (values[setting.name] = setting.initial.map((first, i) => chosen[key]?.[i] ?? first))
    const own = rowsOf(setting, numbers)
    for (const one of own) one.oninput = () => (chosen[key] = numbers)
    return own
  })
  byId('controls').replaceChildren(...rows)
  byId('controls').oninput = onChange
  return values
}

function rowsOf(setting: Setting, numbers: number[]): HTMLElement[] {
  const { kind } = setting
  if (kind !== 'color')
    return numbers.map((_, i) => (kind === 'bool' ? switchRow : sliderRow)(setting, numbers, i))
  const alpha = numbers.length > 3 ? [sliderRow(setting, numbers, 3)] : []
  return [colorRow(setting, numbers), ...alpha]
}

function row(name: string, input: HTMLInputElement, apply: () => string): HTMLElement {
  const output = create('output', {}, apply())
  input.ariaLabel = name
  input.oninput = () => (output.value = apply())
  return create('label', {}, create('span', {}, name), output, input)
}

const componentName = ({ name, initial }: Setting, i: number): string =>
  initial.length > 1 ? `${name}.${'xyzw'[i]}` : name

/** Two decimals, or three digits where those would hide a small number. */
const formatFloat = (value: number): string =>
  Math.abs(value) < 1 && Number(value.toFixed(2)) !== value
    ? `${Number(value.toPrecision(3))}`
    : value.toFixed(2)

function sliderRow(setting: Setting, numbers: number[], i: number): HTMLElement {
  const { kind, min, max } = setting
  const step = kind === 'int' ? '1' : 'any'
  const input = create('input', { type: 'range', min: `${min}`, max: `${max}`, step, value: `${numbers[i]}` })
  return row(componentName(setting, i), input, () => {
    const value = (numbers[i] = input.valueAsNumber)
    input.style.setProperty('--filled', `${(100 * (value - min)) / (max - min)}%`)
    return kind === 'int' ? `${value}` : formatFloat(value)
  })
}

function switchRow(setting: Setting, numbers: number[], i: number): HTMLElement {
  const input = create('input', { type: 'checkbox', checked: !!numbers[i] })
  return row(componentName(setting, i), input, () => `${!!(numbers[i] = +input.checked)}`)
}

function colorRow({ name }: Setting, numbers: number[]): HTMLElement {
  const digits = numbers.slice(0, 3).map((part) =>
    Math.round(part * 255)
      .toString(16)
      .padStart(2, '0'),
  )
  const input = create('input', { type: 'color', value: `#${digits.join('')}` })
  return row(name, input, () => {
    numbers.splice(0, 3, ...parseColor(input.value.slice(1)).slice(0, 3))
    return input.value
  })
}
