// Every instruction, in every size and with awkward registers and addresses, against binutils' disassembler.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { Assembler, Label } from '../../src/kernels/engines/native/assembler.ts'
import { JUMP, PLAIN, SCALAR, VECTOR } from '../../src/kernels/engines/native/instructions.ts'

/** Intel's syntax, without the sizes of memory operands. */
function disassemble(asm) {
  const folder = mkdtempSync(join(tmpdir(), 'softshade-'))
  try {
    writeFileSync(join(folder, 'code'), asm.finish())
    const flags = ['-D', '-b', 'binary', '-m', 'i386:x86-64', '-M', 'intel', '--no-show-raw-insn']
    const text = execFileSync('objdump', [...flags, join(folder, 'code')], {
      encoding: 'utf8',
      maxBuffer: 1e8,
    })
    return [...text.matchAll(/^ *\w+:\t(.*)$/gm)].map(([, line]) =>
      line
        .replace(/\w+ PTR /, '')
        .replace(/ +/, ' ')
        .trim(),
    )
  } finally {
    rmSync(folder, { recursive: true })
  }
}

/** `cases` gets the assembler, and gives the text that it expects for each instruction. */
function check(cases) {
  const asm = new Assembler()
  const expected = cases(asm)
  expect(disassemble(asm)).toEqual(expected)
}

const LOW = ['ax', 'cx', 'dx', 'bx', 'sp', 'bp', 'si', 'di']
const general = (number, is64) =>
  number < 8 ? (is64 ? 'r' : 'e') + LOW[number] : `r${number}${is64 ? '' : 'd'}`
const vector = (number, size) => ({ 16: 'xmm', 32: 'ymm', 64: 'zmm' })[size] + number
const hex = (number) => `0x${number.toString(16)}`

function memory({ base, index, offset }) {
  const shift = offset < 0 ? `-${hex(-offset)}` : offset || base % 8 === 5 ? `+${hex(offset)}` : ''
  return `[${general(base, true)}${index === undefined ? '' : `+${general(index, true)}*1`}${shift}]`
}

const ADDRESSES = [
  { base: 6, offset: 0 },
  { base: 5, offset: 0 },
  { base: 12, offset: 0 },
  { base: 13, offset: 0 },
  { base: 11, offset: 64 },
  { base: 14, offset: -128 },
  { base: 12, offset: 128 },
  { base: 3, offset: 508 },
  { base: 3, offset: 512 },
  { base: 5, offset: -8192 },
  { base: 5, offset: 8192 },
  { base: 7, index: 0, offset: 0x12345 },
  { base: 13, index: 9, offset: 0 },
]

const registersFor = (size) => (size === 64 ? [0, 7, 9, 18, 31] : [0, 7, 9, 15])

describe.runIf(process.arch === 'x64' && process.platform === 'linux')('the assembler', () => {
  const UNARY = ['vsqrtps', 'vroundps', 'vcvtdq2ps', 'vcvttps2dq', 'vpshufd', 'vpermpd', 'vmovups']
  const WITH_IMMEDIATE = ['vroundps', 'vpshufd', 'vpermpd', 'vshufps', 'vblendps', 'vpternlogd']
  const SPECIAL = /Store|cmp|broadcast|extract|insert|blendv|test|m2d|^k|^bls/
  const LACKING = { 16: /ternlog|blendm|perm/, 32: /ternlog|blendm/, 64: /vblendps/ }
  const regular = Object.keys(VECTOR).filter(
    (name) => !SPECIAL.test(name) && VECTOR[name].extension === undefined,
  )

  test.each([16, 32, 64])('encodes arithmetic on %i bytes', (size) =>
    check((asm) =>
      regular
        .filter((name) => !LACKING[size].test(name))
        .flatMap((name) =>
          registersFor(size).flatMap((target, i) =>
            [...registersFor(size), ...ADDRESSES].map((last, j) => {
              const middle = UNARY.includes(name) ? undefined : registersFor(size)[(i + j) % 4]
              const immediate = WITH_IMMEDIATE.includes(name) ? 9 : undefined
              asm.vector(VECTOR[name], size, target, middle ?? 0, last, immediate)
              const operands = [target, middle, last]
                .filter((operand) => operand !== undefined)
                .map((operand) => (typeof operand === 'number' ? vector(operand, size) : memory(operand)))
              const mnemonic = size === 64 && name === 'vroundps' ? 'vrndscaleps' : name
              return `${mnemonic} ${[...operands, ...(immediate ? [hex(immediate)] : [])]}`
            }),
          ),
        ),
    ),
  )

  test.each([16, 32, 64])('encodes shifts, comparisons and moves on %i bytes', (size) =>
    check((asm) =>
      registersFor(size).flatMap((a) =>
        ADDRESSES.flatMap((at, i) => {
          const b = registersFor(size).at(i % registersFor(size).length)
          const [x, y] = [a, b].map((register) => vector(register, size))
          const [result, quad] = size === 64 ? ['k3', '32x4'] : [vector(3, size), '128']
          const one = (name, text, ...operands) => (asm.vector(VECTOR[name], size, ...operands), text)
          return [
            ...['vpslld', 'vpsrld', 'vpsrad', 'vpsrlw'].map((name) =>
              one(name, `${name} ${x},${y},0x5`, a, 0, b, 5),
            ),
            ...['vpcmpeqd', 'vpcmpgtd'].map((name) => one(name, `${name} ${result},${x},${y}`, 3, a, b)),
            one('vcmpps', `vcmpleps ${result},${x},${y}`, 3, a, b, 2),
            one('vmovupsStore', `vmovups ${memory(at)},${x}`, a, 0, at),
            (asm.vector(VECTOR.vmovupsStore, 16, a, 0, at), `vmovups ${memory(at)},xmm${a}`),
            (asm.vector(VECTOR.vmovdStore, 16, a, 0, i), `vmovd ${general(i)},xmm${a}`),
            one('vbroadcastss', `vbroadcastss ${x},${memory(at)}`, a, 0, at),
            ...(size === 64
              ? [
                  one('vptestmd', `vptestmd k1,${x},${y}`, 1, a, b),
                  one('vptestmd', `vptestmd k1,${x},${memory(at)}`, 1, a, at),
                  one('vpmovm2d', `vpmovm2d ${x},k1`, a, 0, 1),
                  one('vblendmps', `vblendmps ${x}{k5},${y},${x}`, a, b, a, undefined, 5),
                ]
              : [
                  one('vptest', `vptest ${x},${memory(at)}`, a, 0, at),
                  one('vptest', `vptest ${x},${y}`, a, 0, b),
                  one('vblendvps', `vblendvps ${result},${x},${memory(at)},${y}`, 3, a, at, b << 4),
                ]),
            ...(size === 32
              ? [
                  one('vinsertf128', `vinsertf128 ${x},${y},${memory(at)},0x1`, a, b, at, 1),
                  one('vextractf128', `vextractf128 xmm${b},${x},0x1`, a, 0, b, 1),
                ]
              : []),
            ...(size === 16
              ? [
                  one('vmovlpsStore', `vmovlps ${memory(at)},${x}`, a, 0, at),
                  one('vmovhpsStore', `vmovhps ${memory(at)},${x}`, a, 0, at),
                ]
              : [
                  one('vbroadcastf128', `vbroadcastf${quad} ${x},${memory(at)}`, a, 0, at),
                  one('vbroadcastsd', `vbroadcastsd ${x},${memory(at)}`, a, 0, at),
                  one('vextractf128', `vextractf${quad} ${memory(at)},${x},0x1`, a, 0, at, 1),
                ]),
          ]
        }),
      ),
    ),
  )

  test('encodes a part of a register as EVEX where an operand or a mask needs that', () =>
    check((asm) =>
      [
        [17, 2, 3],
        [1, 18, 3],
        [1, 2, 31],
        [30, 16, 25],
      ].flatMap(([a, b, c]) =>
        ADDRESSES.flatMap((at) => {
          const one = (name, text, ...operands) => (asm.vector(VECTOR[name], ...operands), text)
          const upper = Math.max(a, b, c)
          return [
            one('vaddps', `vaddps ymm${a},ymm${b},ymm${c}`, 32, a, b, c),
            one('vblendmps', `vblendmps ymm${a}{k2},ymm${b},ymm${c}`, 32, a, b, c, undefined, 2),
            one('vblendmps', 'vblendmps ymm1{k4},ymm2,ymm3', 32, 1, 2, 3, undefined, 4),
            one('vinsertf32x8', `vinsertf32x8 zmm${a},zmm${b},ymm${c},0x1`, 64, a, b, c, 1),
            one('vinsertf32x8', `vinsertf32x8 zmm${a},zmm${b},${memory(at)},0x1`, 64, a, b, at, 1),
            one('vinsertf128', `vinsertf32x4 ymm${a},ymm${upper},${memory(at)},0x1`, 32, a, upper, at, 1),
            one('vextractf128', `vextractf32x4 xmm${c},zmm${a},0x3`, 64, a, 0, c, 3),
            one('vbroadcastss', `vbroadcastss ymm${upper},${memory(at)}`, 32, upper, 0, at),
            one('vbroadcastsd', `vbroadcastsd ymm${upper},${memory(at)}`, 32, upper, 0, at),
            one('vbroadcastf128', `vbroadcastf32x4 ymm${upper},${memory(at)}`, 32, upper, 0, at),
            one('vmovlpsStore', `vmovlps ${memory(at)},xmm${upper}`, 16, upper, 0, at),
            one('vmovhpsStore', `vmovhps ${memory(at)},xmm${upper}`, 16, upper, 0, at),
          ]
        }),
      ),
    ))

  test.each([false, true])('encodes general instructions, with 64 bits: %s', (is64) =>
    check((asm) =>
      Object.entries(SCALAR).flatMap(([name, instruction]) =>
        [1, 10].flatMap((register) =>
          [...(name === 'lea' ? [] : [3, 12]), ...ADDRESSES].map((operand) => {
            const isAlways64 = ['push', 'pop', 'jmp'].includes(name)
            const other = typeof operand === 'number' ? general(operand, is64 || isAlways64) : memory(operand)
            const mnemonic = name.replace(/Store|Immediate/, '')
            if (instruction.extension !== undefined) {
              // One fits in a signed byte, and the other just does not.
              const immediate = register === 1 ? 127 : 128
              asm.scalar(instruction, operand, immediate, is64 && !isAlways64)
              return `${mnemonic} ${other}${instruction.immediate ? `,${hex(immediate)}` : ''}`
            }
            asm.scalar(instruction, register, operand, is64)
            const operands = [general(register, is64), other]
            return `${mnemonic} ${/Store|xchg|xadd/.test(name) ? operands.reverse() : operands}`
          }),
        ),
      ),
    ),
  )

  test('jumps back in two bytes as far as they reach', () =>
    check((asm) => {
      const start = new Label()
      asm.bind(start)
      for (let i = 0; i < 70; i++) asm.jump(JUMP.jne, start)
      expect(asm.finish()).toHaveLength(64 * 2 + 6 * 6)
      return Array(70).fill('jne 0x0')
    }))

  test('encodes the instructions on bits, those without operands, and jumps both ways', () =>
    check((asm) => {
      const [start, end] = [new Label(), new Label()]
      asm.bind(start)
      for (const label of [start, end]) for (const opcode of Object.values(JUMP)) asm.jump(opcode, label)
      asm.bind(end)
      const endsAt = hex(asm.finish().length)
      asm.vector(VECTOR.blsr, 16, 3, 0, 10)
      asm.vector(VECTOR.blsi, 16, 9, 0, 3)
      asm.vector(VECTOR.kmovw, 16, 5, 0, 0)
      asm.vector(VECTOR.kortestw, 16, 1, 0, 1)
      const plain = Object.keys(PLAIN).filter((name) => name !== 'lock')
      for (const name of plain) asm.plain(PLAIN[name])
      asm.plain(PLAIN.lock)
      asm.scalar(SCALAR.xadd, 8, ADDRESSES[0])
      return [
        ...['0x0', endsAt].flatMap((target) => Object.keys(JUMP).map((name) => `${name} ${target}`)),
        'blsr ebx,r10d',
        'blsi r9d,ebx',
        'kmovw k5,eax',
        'kortestw k1,k1',
        ...plain,
        'lock xadd [rsi],r8d',
      ]
    }))
})
