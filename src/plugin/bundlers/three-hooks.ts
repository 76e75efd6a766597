// Runs in the page, under Vite's dev server with the `hot` option: swaps an edited shader into three's live materials.
// It is served as it is, so it imports nothing.

const STAGES = ['vertexShader', 'fragmentShader'] as const

type Material = Record<(typeof STAGES)[number], unknown> & { needsUpdate: boolean }

/** The part of `import.meta.hot` that is needed. */
interface Hot {
  data: { versions?: Set<string> }
  invalidate(reason: string): void
}

const materials = new Set<WeakRef<Material>>()
/** For each text that a shader has had, the one that it has now. */
const latest = new Map<string, string>()
let isTracking = false

/** The app may have put its own code around the shader's. */
function upToDate(text: unknown): unknown {
  if (typeof text !== 'string') return text
  return [...latest].reduce((result, [stale, fresh]) => result.split(stale).join(fresh), text)
}

function liveMaterials(): Material[] {
  for (const reference of materials) if (!reference.deref()) materials.delete(reference)
  return [...materials].map((reference) => reference.deref()!)
}

/** A material's constructor sets both stages, which is how it is found. Importers keep the old text, so it is replaced on its way in. */
function trackMaterials(prototype: object): void {
  for (const stage of STAGES) {
    Object.defineProperty(prototype, stage, {
      configurable: true,
      set(this: Material, first: unknown) {
        let text = upToDate(first)
        const set = (next: unknown): void => void (text = upToDate(next))
        Object.defineProperty(this, stage, { configurable: true, enumerable: true, get: () => text, set })
        if (stage === 'vertexShader') materials.add(new WeakRef(this))
      },
    })
  }
}

function swapStale(material: Material): void {
  for (const stage of STAGES) {
    const text = upToDate(material[stage])
    if (text === material[stage]) continue
    material[stage] = text
    material.needsUpdate = true
  }
}

/**
 * Each version of a shader's module calls this with its own text, which ends in a comment that no other text has.
 * Returns what to do once the next version has run, or has failed to.
 */
export function followEdits(
  hot: Hot,
  ShaderMaterial: { prototype: object },
  source: string,
): (edited?: { source: string }) => void {
  if (!isTracking) trackMaterials(ShaderMaterial.prototype)
  isTracking = true

  const versions = (hot.data.versions ??= new Set()).add(source)
  for (const version of versions) latest.set(version, source)
  latest.delete(source)
  if (versions.size > 1) liveMaterials().forEach(swapStale)

  return (edited) => {
    const hasEdit = (material: Material): boolean =>
      STAGES.some((stage) => String(material[stage]).includes(edited!.source))
    if (edited && !liveMaterials().some(hasEdit)) hot.invalidate('no live material has this shader')
  }
}
