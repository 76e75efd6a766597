import { FILES } from './gallery/files.ts'
import { DEMOS } from './gallery/index.ts'
import { showControls } from './ui/controls.ts'
import { markGallery, showGallery } from './ui/gallery.ts'
import { Viewer } from './ui/viewer.ts'
import { Workbench } from './ui/workbench.ts'

/** The last version of each file that compiled. */
const files = { ...FILES }
let demo: string

const viewer = new Viewer()
const workbench = new Workbench((name, file) => {
  files[name] = file
  if (DEMOS[demo].files.includes(name)) play()
})

function play(): void {
  const own = DEMOS[demo].files.map((name) => [name, files[name]] as const)
  const values = showControls(
    demo,
    own.map(([, file]) => file),
    () => viewer.redraw(),
  )
  viewer.show(demo, Object.fromEntries(own), values)
}

function navigate(): void {
  const named = location.hash.slice(1)
  demo = Object.hasOwn(DEMOS, named) ? named : Object.keys(DEMOS)[0]
  markGallery(demo)
  workbench.open(DEMOS[demo].files)
  play()
}

showGallery()
navigate()
addEventListener('hashchange', navigate)
