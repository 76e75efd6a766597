import type { Handle } from './handle.ts'

/** Gives a resource's memory back to its context. Using it afterwards throws; disposing it again does not. */
export function dispose(...resources: Handle<'texture' | 'buffer' | 'query'>[]): void {
  const insides = resources.map((resource) => (resource as { internal?: { dispose?: () => void } })?.internal)
  if (!insides.every((internal) => internal?.dispose))
    throw new TypeError('Only textures, buffers and queries hold memory to dispose.')
  for (const internal of insides) internal!.dispose!()
}
