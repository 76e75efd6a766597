import type { ShaderFiles } from './gallery/demo.ts'
import { DEMOS } from './gallery/index.ts'
import { showControls } from './ui/controls.ts'
import { byId, create } from './ui/dom.ts'
import { markGallery, showGallery } from './ui/gallery.ts'
import { Inspector } from './ui/inspector.ts'
import { Viewer } from './ui/viewer.ts'
import { Workbench } from './ui/workbench.ts'
import { isEmpty, loadWork, packWork, saveWork, unpackWork, type Work } from './work.ts'

let demo: string
let work: Work
/** The last version of each of the demo's files that compiled. */
let files: ShaderFiles | undefined

const workbench = new Workbench({
  onEdit(texts) {
    work.texts = texts
    keep()
  },
  onCompiled(compiled) {
    files = compiled
    play()
  },
  onLine: (line) => inspector.follow(line),
})
const viewer = new Viewer({
  onOutcome: (failure) => workbench.showFailure(failure),
  onStill: (request) => inspector.probe(request),
  onPlay: () => inspector.close(),
})
const inspector = new Inspector(viewer, workbench)

function play(): void {
  if (!files) return
  const values = showControls(Object.values(files), work.controls, () => {
    keep()
    viewer.redraw()
  })
  viewer.show(demo, files, values)
}

const notify = (...parts: (Node | string)[]): void => byId('notice').replaceChildren(...parts)

/** After any change. A link in the address bar no longer says what the page shows. */
function keep(): void {
  if (location.hash !== `#${demo}`) history.replaceState(null, '', `#${demo}`)
  if (saveWork(demo, work)) notify()
  else notify('This browser does not let the page keep your work. Use Share to get a link that holds it.')
  markReset()
}

/** Not `disabled`, which would drop the focus. */
function markReset(): void {
  byId('reset').ariaDisabled = `${isEmpty(work)}`
}

function reset(): void {
  work.controls = {}
  workbench.reset()
  keep()
  play()
}

async function share(): Promise<void> {
  history.replaceState(null, '', `#${demo}/${await packWork(work)}`)
  try {
    await navigator.clipboard.writeText(location.href)
    notify('Copied a link that holds your code and controls.')
  } catch {
    notify('The link in the address bar now holds your code and controls.')
  }
}

/** The address is `#demo`, or `#demo/work`. Shared work only takes the place of the user's own once it is changed. */
async function navigate(): Promise<void> {
  const { hash } = location
  const [named, packed] = hash.slice(1).split('/')
  const wanted = Object.hasOwn(DEMOS, named) ? named : Object.keys(DEMOS)[0]
  const shared = packed ? await unpackWork(wanted, packed).catch(() => undefined) : undefined
  if (hash !== location.hash) return

  const own = loadWork(wanted)
  ;[demo, work, files] = [wanted, shared ?? own, undefined]
  if (packed && !shared) notify('This link is damaged or cut short, so it was not opened.')
  else if (!isEmpty(own) && JSON.stringify(own) !== JSON.stringify(work)) {
    const back = create('a', { href: `#${demo}` }, 'your own version')
    notify('This came from a link. If you change it, it replaces ', back, '.')
  } else notify()
  markGallery(demo)
  markReset()
  inspector.leave()
  workbench.open(DEMOS[demo].files, work.texts, own.texts)
}

byId('reset').onclick = reset
byId('share').onclick = share
showGallery()
navigate()
addEventListener('hashchange', navigate)
