// A shelf is a block of memory that the bin kernel fills with chunks, one after another.
import type { Value } from '../../ir/builder.ts'
import type { Inst } from '../../ir/ir.ts'
import * as Op from '../../ir/opcodes.ts'
import { ARGUMENTS, type KernelBuilder } from '../builder.ts'
import { TILE, TILE_BITS } from '../draw/window.ts'
import {
  CHUNK_QUADS,
  CHUNK_TRIANGLES,
  chunkBytes,
  COUNT,
  DEFERRED,
  END,
  KIND,
  TRIANGLE_BYTES,
  TRIANGLES,
} from './chunks.ts'

// It starts with where the next chunk goes, where it counts as full, and the last chunk of each tile or 0.
export const CURSOR = 0
export const FULL = 4
export const LAST_CHUNKS = 8

/** A triangle that may reach more tiles than this only starts chunks with few places. */
export const FEW_TILES = 12
export const LARGE_CHUNK_TRIANGLES = 8

/** What a shelf needs past `FULL`: the most that a triangle with few tiles can take. One with more asks for its room. */
export const marginFor = (tiles: number): number => Math.min(tiles, FEW_TILES) * chunkBytes(CHUNK_TRIANGLES)

/** The most that a triangle asks for, in a target of so many tiles across and up. */
export const mostAskedFor = (columns: number, rows: number): number =>
  (columns + 2) * (rows + 2) * chunkBytes(LARGE_CHUNK_TRIANGLES)

/** A call's spare word has the quads that a chunk can still take in its upper half, and the triangles in its lower. */
const ROOM = 12
const OVERDRAWN = 0x80008000

/** How many places a new chunk gets, from the quads of its first triangle and whether its tile has no chunk yet. */
type PlacesOf = (quads: Inst, isFirst: Inst) => Inst

export class ShelfWriter {
  readonly #b: KernelBuilder
  readonly #shelf: Inst
  readonly #record: Inst
  readonly #columns: Inst
  // Phis.
  readonly #cursor: Inst
  /** Chunks before this address take no more triangles: others may have come after them in their tiles. */
  readonly #firstOpen: Inst

  /** `width` is the target's. */
  constructor(b: KernelBuilder, shelf: Inst, record: Inst, width: Inst) {
    this.#b = b
    this.#shelf = shelf
    this.#record = record
    this.#columns = b.ushr(b.iadd(width, TILE - 1), TILE_BITS)
    this.#cursor = b.variable(b.emit(Op.Reload, CURSOR, shelf))
    this.#firstOpen = b.variable(this.cursor())
  }

  cursor(): Inst {
    return this.#b.get(this.#cursor)
  }

  /** Whether it is full, or would be with so many more bytes. */
  isFull(bytes: Value): Inst {
    return this.#b.ilt(this.#b.load(this.#shelf, FULL), this.#b.iadd(this.cursor(), bytes))
  }

  /** Gives the end of the last chunk. */
  finish(): Inst {
    this.#b.emit(Op.Store, CURSOR, this.cursor(), this.#shelf)
    return this.cursor()
  }

  /** Adds a triangle, as `TRIANGLES` describes it, with `sides` in one tile. With `placesOf`, it may share a chunk. */
  add(kind: Value, vertices: Inst[], scale: Inst, sides: Inst[], placesOf?: PlacesOf): void {
    const b = this.#b
    const corner = sides.slice(0, 2).map((side) => b.and(side, -TILE))
    const bounds = sides
      .map((side, i) => b.shl(b.isub(side, corner[i & 1]), i * 8))
      .reduce((x, y) => b.or(x, y))
    const chunk = placesOf
      ? this.#chunkWithRoom(kind, corner, sides, placesOf)
      : this.#open(kind, corner, 1, 0)
    // Its pieces may go to any tile.
    if (kind === DEFERRED) b.set(this.#firstOpen, this.cursor())

    const count = b.emit(Op.Reload, COUNT, chunk)
    const entry = b.iadd(chunk, b.imul(count, TRIANGLE_BYTES))
    b.emit(Op.Store, COUNT, b.iadd(count, 1), chunk)
    ;[...vertices, bounds, scale].forEach((word, i) => b.emit(Op.Store, TRIANGLES + i * 4, word, entry))
  }

  /** Gives the tile's last chunk, or else a new one, and takes the triangle's room from it. */
  #chunkWithRoom(kind: Value, corner: Inst[], [left, bottom, right, top]: Inst[], placesOf: PlacesOf): Inst {
    const b = this.#b
    const quadsAlong = (from: Inst, to: Inst): Inst => b.isub(b.ushr(b.iadd(to, 1), 1), b.ushr(from, 1))
    const quads = b.imul(quadsAlong(left, right), quadsAlong(bottom, top))
    const need = b.or(b.shl(quads, 16), 1)
    const last = b.emit(Op.Reload, LAST_CHUNKS, this.#entryOf(corner))
    const chunk = b.variable(last)
    const room = b.isub(b.emit(Op.Reload, ROOM, last), need)
    const isFirst = b.ilt(last, b.get(this.#firstOpen))
    b.if(
      b.or(b.and(room, OVERDRAWN), isFirst),
      () => {
        const places = placesOf(quads, isFirst)
        b.set(chunk, this.#open(kind, corner, places, b.isub(b.or(places, CHUNK_QUADS << 16), need)))
      },
      () => {
        b.emit(Op.Store, ROOM, room, last)
        // One `PARTIAL` triangle makes the whole chunk so.
        b.emit(Op.Store, KIND, b.and(b.emit(Op.Reload, KIND, last), kind), last)
      },
    )
    return b.get(chunk)
  }

  #open(kind: Value, corner: Inst[], places: Value, room: Value): Inst {
    const b = this.#b
    const chunk = this.cursor()
    const end = b.iadd(chunk, b.iadd(b.imul(places, TRIANGLE_BYTES), TRIANGLES))
    const write = (offset: number, word: Value): unknown => b.emit(Op.Store, offset, word, chunk)
    write(KIND, kind)
    write(END, end)
    write(ROOM, room)
    ;[this.#record, ...corner, 0].forEach((word, i) => write(ARGUMENTS + i * 4, word))
    if (kind !== DEFERRED) b.emit(Op.Store, LAST_CHUNKS, chunk, this.#entryOf(corner))
    b.set(this.#cursor, end)
    return chunk
  }

  #entryOf([x, y]: Inst[]): Inst {
    const b = this.#b
    return b.iadd(this.#shelf, b.ushr(b.iadd(b.imul(y, this.#columns), x), TILE_BITS - 2))
  }
}
