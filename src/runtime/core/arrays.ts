// Users' typed arrays, which may come from another realm.

export const bytesOf = (view: ArrayBufferView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength)

/** The same for arrays of another realm, and for Node's `Buffer`. */
export const arrayKindOf = (view: unknown): string =>
  (view as Uint8Array | undefined)?.[Symbol.toStringTag] ?? ''
