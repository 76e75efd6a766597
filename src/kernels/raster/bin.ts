// The kernel that sorts some of a draw's triangles into chunks, for the tiles that they may touch. It writes only to a
// shelf, which one thread has to itself, so any number of calls can run at once.
import type { Value } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { BATCH_QUADS } from '../batch.ts'
import type { KernelBuilder } from '../builder.ts'
import { TILE, TILE_BITS } from '../draw/window.ts'
import { transpose } from '../texture/quads.ts'
import { BROAD, CHUNK_TRIANGLES, chunkBytes, DEFERRED, PARTIAL, WHOLE } from './chunks.ts'
import type { Primitives } from './corners.ts'
import { cull } from './cull.ts'
import { edgesAt } from './edges.ts'
import { triangleOf, type Triangle } from './planes.ts'
import { FEW_TILES, LARGE_CHUNK_TRIANGLES, ShelfWriter } from './shelf.ts'

/** The byte offsets of a call's words. */
export const BIN = {
  /** The kernel sets these three: where its chunks start and end, and how many triangles it had room for. */
  firstChunk: 16,
  chunksEnd: 20,
  done: 24,
  count: 28,
  /** The address of each primitive's places, and then of `CORNER_PADDING` zeros. */
  corners: 32,
  /** The address of place 0, and the bytes from one to the next. */
  vertices: 36,
  stride: 40,
  shelf: 44,
  record: 48,
  /** The target's size, and a mask that says whether a tile that is covered gets a `WHOLE` chunk. */
  width: 52,
  height: 56,
  findsWhole: 60,
  /** As in `CullOptions`. */
  front: 64,
  culls: 68,
  isMultisampled: 72,
  defersAll: 76,
  bounds: 80,
} as const

/** Four triangles are read at a time. */
export const CORNER_PADDING = 10

type Argument = (name: keyof typeof BIN, index?: number) => Inst

const ROUND_TRIANGLES = 4 * BATCH_QUADS
/** A chunk that starts with a triangle of this many quads would be full after a few, so it has few places. */
const LARGE_QUADS = 256
/** The first chunk in a tile is small, since most draws put few triangles there. */
const FIRST_CHUNK_TRIANGLES = 32

/** A broad triangle's area is that of one so many pixels high, on the longer side of its bounds in the target. */
const BROAD_PIXELS = 40

// What is kept of each triangle of a round. Each is a row of words in scratch memory.
const VERTICES = 0
const SCALE = 3
const SIDES = 4
const IS_DEFERRED = 8
const IS_SMALL = 9
const IS_KEPT = 10
/** The triangles that are kept, as offsets in a row. */
const LIST = 11

export function buildBinKernel(b: KernelBuilder, primitives: Primitives): void {
  const argument: Argument = (name, index = 0) => b.load(b.call, BIN[name] + index * 4)
  const report = (name: keyof typeof BIN, value: Inst): unknown => b.emit(Op.Store, BIN[name], value, b.call)
  const count = argument('count')
  const table = b.reserve((LIST + 1) * ROUND_TRIANGLES * 4)
  const rowOf = (row: number): number => table + row * ROUND_TRIANGLES * 4
  const shelf = new ShelfWriter(b, argument('shelf'), argument('record'), argument('width'))

  report('firstChunk', shelf.cursor())
  report('done', count)
  b.block((all) =>
    b.repeat(0, count, ROUND_TRIANGLES, (first) => {
      const left = b.isub(count, first)
      b.narrow(b.ushr(b.iadd(left, 3), 2), () =>
        cullQuads(b, primitives, argument, b.iadd(first, b.shl(b.quadIndex, 2))).forEach((lanes, row) =>
          b.emit(Op.StoreQuad, rowOf(row), lanes, b.iadd(b.scratch, b.shl(b.quadIndex, 4))),
        ),
      )

      // From here on there is one triangle at a time. A branch on whether it is kept would be mispredicted.
      const tail = b.variable(b.scratch)
      b.repeat(0, b.shl(lesser(b, left, ROUND_TRIANGLES), 2), 4, (offset) => {
        const at = b.get(tail)
        b.emit(Op.Store, rowOf(LIST), offset, at)
        b.set(tail, b.iadd(at, b.and(b.emit(Op.Reload, rowOf(IS_KEPT), b.iadd(b.scratch, offset)), 4)))
      })
      const end = b.get(tail)
      b.if(b.ilt(b.scratch, end), () =>
        b.repeat(b.scratch, end, 4, (at) => {
          const offset = b.emit(Op.Reload, rowOf(LIST), at)
          const before = b.iadd(first, b.ushr(offset, 2))
          const needRoom = (bytes: Value): void =>
            b.if(shelf.isFull(bytes), () => {
              report('done', before)
              b.break(all)
            })
          const read = (row: number): Inst => b.emit(Op.Reload, rowOf(row), b.iadd(b.scratch, offset))
          needRoom(0)
          place(b, primitives, argument, shelf, { read, remaining: b.isub(count, before), needRoom })
        }),
      )
    }),
  )
  report('chunksEnd', shelf.finish())
}

/** Gives the rows up to `IS_KEPT`, for the four triangles from `first` on. */
function cullQuads(b: KernelBuilder, primitives: Primitives, argument: Argument, first: Inst): Inst[] {
  const { size } = primitives
  const corners = b.iadd(argument('corners'), b.imul(first, 4 * size))
  const places = transpose(
    b,
    [0, 4, 8, 12].map((offset) => b.emit(Op.LoadQuad, offset * size, corners)),
  )
  const { vertices, scale, sides, isDeferred, isKept } = cull(
    b,
    primitives,
    [size - 1, 0, 1 % size].map((corner) =>
      b.iadd(argument('vertices'), b.imul(places[corner], argument('stride'))),
    ),
    {
      bounds: [0, 1, 2, 3].map((side) => argument('bounds', side)),
      front: argument('front'),
      culls: argument('culls'),
      isMultisampled: argument('isMultisampled'),
      defersAll: argument('defersAll'),
    },
  )
  const [left, bottom, right, top] = sides
  const crossed = b.or(b.xor(left, b.isub(right, 1)), b.xor(bottom, b.isub(top, 1)))
  const isSmall = b.andNot(b.and(b.ult(crossed, TILE), b.ilt(b.isub(right, left), TILE / 2)), isDeferred)
  return [...vertices, scale, ...sides, isDeferred, isSmall, isKept]
}

/** The triangle whose turn it is. */
interface Turn {
  read: (row: number) => Inst
  /** Counts it and those that follow. */
  remaining: Inst
  /** Ends the call ahead of it, unless the shelf has so many bytes to spare. */
  needRoom: (bytes: Value) => void
}

/** Adds a triangle to the chunks of its tiles. */
function place(
  b: KernelBuilder,
  primitives: Primitives,
  argument: Argument,
  shelf: ShelfWriter,
  { read, remaining, needRoom }: Turn,
): void {
  const vertices = [0, 1, 2].map((corner) => read(VERTICES + corner))
  const scale = read(SCALE)
  const sides = [0, 1, 2, 3].map((side) => read(SIDES + side))
  const [left, bottom, right, top] = sides

  const addPartial = (kind: Value, part: Inst[], isWide: Value): void =>
    shelf.add(kind, vertices, scale, part, (quads, isFirst) => {
      const usual = b.select(isFirst, FIRST_CHUNK_TRIANGLES, CHUNK_TRIANGLES)
      return lesser(
        b,
        remaining,
        b.select(b.or(b.ilt(LARGE_QUADS, quads), isWide), LARGE_CHUNK_TRIANGLES, usual),
      )
    })

  function spread(): void {
    const [width, height] = [b.isub(right, left), b.isub(top, bottom)]
    const tilesAlong = (pixels: Inst): Inst => b.iadd(b.ushr(pixels, TILE_BITS), 2)
    const tiles = b.imul(tilesAlong(width), tilesAlong(height))
    const isWide = b.ilt(FEW_TILES, tiles)
    needRoom(b.and(isWide, b.imul(tiles, chunkBytes(LARGE_CHUNK_TRIANGLES))))
    // Testing the edges pays where it can rule a tile out, or show that one is covered.
    const isLarge = b.ilt(TILE / 2 - 1, lesser(b, width, height))
    const slimness = b.fmul(b.fabs(scale), b.itof(greater(b, width, height)))
    const kind = b.select(b.flt(slimness, 1 / BROAD_PIXELS), BROAD, PARTIAL)
    b.repeat(b.and(bottom, -TILE), top, TILE, (y) =>
      b.repeat(b.and(left, -TILE), right, TILE, (x) =>
        b.block((next) => {
          const tile = [
            x,
            y,
            lesser(b, b.iadd(x, TILE), argument('width')),
            lesser(b, b.iadd(y, TILE), argument('height')),
          ]
          const part = tile.map((side, i) => (i < 2 ? greater : lesser)(b, side, sides[i]))
          b.if(isLarge, () => {
            const triangle = triangleOf(b, primitives, vertices, scale, argument('isMultisampled'))
            b.break(next, isBeyondAnEdge(b, triangle, part, true, argument('isMultisampled')))
            const isAll = part.reduce(
              (all, side, i) => b.and(all, b.ieq(side, tile[i])),
              argument('findsWhole'),
            )
            b.if(isAll, () =>
              b.if(b.not(isBeyondAnEdge(b, triangle, part, false, b.int(0))), () => {
                shelf.add(WHOLE, vertices, scale, part)
                b.break(next)
              }),
            )
          })
          addPartial(kind, part, isWide)
        }),
      ),
    )
  }

  b.if(
    read(IS_SMALL),
    () => addPartial(PARTIAL, sides, 0),
    () => b.if(read(IS_DEFERRED), () => shelf.add(DEFERRED, vertices, scale, sides), spread),
  )
}

/** Whether an edge has all of a rectangle's pixels outside it, or else any. `widens` is a mask that adds a pixel all round. */
function isBeyondAnEdge(
  b: KernelBuilder,
  triangle: Triangle,
  sides: Inst[],
  all: boolean,
  widens: Inst,
): Inst {
  const corner = [triangle.alongX, triangle.alongY].map((along, axis) => {
    const ends = [b.isub(b.isub(sides[axis + 2], 1), widens), b.iadd(sides[axis], widens)]
    return b.select(b.ilt(0, along), ...(all ? ends : ends.reverse()))
  })
  return b.ilt(0, b.add(Op.LaneBits, [b.ilt(edgesAt(b, triangle, corner, [0, 0]), 0)]))
}

// `imin` and `imax` have no instruction for one word in wasm.
const lesser = (b: KernelBuilder, x: Value, y: Value): Inst => b.select(b.ilt(x, y), x, y)
const greater = (b: KernelBuilder, x: Value, y: Value): Inst => b.select(b.ilt(x, y), y, x)
