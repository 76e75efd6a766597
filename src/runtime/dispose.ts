/** Gives a texture's or a buffer's memory back to its context. Using it afterwards throws; disposing it again does not. */
export function dispose(...resources: { internal: { dispose: () => void } }[]): void {
  for (const resource of resources) resource.internal.dispose()
}
