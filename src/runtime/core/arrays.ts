// Users' typed arrays, which may come from another realm.

export const bytesOf = (view: ArrayBufferView): Uint8Array =>
  new Uint8Array(view.buffer, view.byteOffset, view.byteLength)

/** Such as `Uint8Array` or `ArrayBuffer`. It is the same for those of another realm, and for Node's `Buffer`. */
export const arrayKindOf = (view: unknown): string =>
  (view as Uint8Array | undefined)?.[Symbol.toStringTag] ?? ''
