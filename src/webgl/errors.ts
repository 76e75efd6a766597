// A call that breaks a rule throws one of these before it changes anything, and the context notes it for `getError`.
import { GL } from './constants.ts'

/** It is no `Error`, whose stack would cost more than most calls. */
export class GLError {
  readonly code: number
  readonly reason: string

  constructor(code: number, reason: string) {
    this.code = code
    this.reason = reason
  }
}

export function invalidEnum(name: string, value: number): never {
  throw new GLError(GL.INVALID_ENUM, `0x${value.toString(16)} is no valid ${name} here`)
}

export function invalidValue(reason: string): never {
  throw new GLError(GL.INVALID_VALUE, reason)
}

export function invalidOperation(reason: string): never {
  throw new GLError(GL.INVALID_OPERATION, reason)
}

export function checkEnum(name: string, value: number, choices: readonly number[]): number {
  return choices.includes(value) ? value : invalidEnum(name, value)
}

export function checkIndex(name: string, index: number, count: number): number {
  return index >= 0 && index < count
    ? index
    : invalidValue(`the ${name} must be from 0 to ${count - 1}, not ${index}`)
}

export function checkNotNegative(names: string, ...values: number[]): void {
  for (const value of values) if (value < 0) invalidValue(`${names} must not be negative`)
}
