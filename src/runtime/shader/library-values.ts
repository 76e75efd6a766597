// Uniforms as three.js and OGL have them, so that one object serves a material and the runtime. They are known by their shapes.

type Fields = Record<string, unknown>

const isBox = (value: unknown): value is { value: unknown } =>
  typeof value === 'object' && !!value && 'value' in value

/** Takes a value out of its `{ value }`, where `null` means not set. A struct may have a member of that name itself. */
export function unboxed(given: unknown, hasValueMember: () => boolean): unknown {
  if (!isBox(given) || (hasValueMember() && !isBox(given.value))) return given
  return given.value ?? undefined
}

/** The numbers of three's vector, colour or matrix. Anything else is given back, such as OGL's, which are arrays. */
export function componentsOf(value: unknown): unknown {
  if (typeof value !== 'object' || !value || Array.isArray(value) || ArrayBuffer.isView(value)) return value
  const { x, y, z, w, r, g, b, elements } = value as Fields
  if (y !== undefined) return [x, y, z, w].filter((component) => component !== undefined)
  return elements ?? (g === undefined ? value : [r, g, b])
}
