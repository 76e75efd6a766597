/** Gives a resource's memory back to its context. Using it afterwards throws; disposing it again does not. */
export function dispose(...resources: { internal: { dispose: () => void } }[]): void {
  if (!resources.every((resource) => resource?.internal?.dispose as unknown))
    throw new TypeError('Only textures, buffers and queries hold memory to dispose.')
  for (const resource of resources) resource.internal.dispose()
}
