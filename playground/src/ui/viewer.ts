// Shows frames as a worker draws them, and times each engine.
import type { ShaderFiles, Values } from '../gallery/demo.ts'
import { POSTER } from '../gallery/index.ts'
import { followsMouse } from '../gallery/supplied.ts'
import { createPainter } from '../paint/painter.ts'
import type { Engine, Frame, FrameRequest, Setup } from '../paint/player.ts'
import { byId, create, formatTime } from './dom.ts'
import { Mouse } from './pointer.ts'

const ENGINES: Record<Engine, string> = {
  wasm: 'Wasm SIMD',
  threads: 'Threads',
  interpreter: 'Interpreter',
  webgl: 'WebGL',
}
/** The time shown is the median of this many frames. */
const TIMED_FRAMES = 15

interface EngineButton {
  engine: Engine
  button: HTMLButtonElement
  time: HTMLElement
  note: HTMLElement
}

function createEngineButton(engine: Engine): EngineButton {
  const [time, note] = [create('strong'), create('small')]
  const button = create('button', { name: engine }, create('span', {}, ENGINES[engine]), time, note)
  byId('engines').append(button)
  return { engine, button, time, note }
}

interface Listeners {
  /** After each frame: why it could not be drawn, or ''. */
  onOutcome: (failure: string) => void
  /** The picture stands still, at this frame. */
  onStill: (request: FrameRequest) => void
  onPlay: () => void
}

export class Viewer {
  isPaused = matchMedia('(prefers-reduced-motion: reduce)').matches
  private readonly listeners: Listeners
  private readonly mouse = new Mouse(() => this.followsMouse && this.redraw())
  private followsMouse = false
  private readonly painter = createPainter()
  private readonly buttons = (Object.keys(ENGINES) as Engine[]).map(createEngineButton)
  private engine: Engine = 'wasm'
  private demo = ''
  private files: ShaderFiles = {}
  private values: Values = {}
  private moment = POSTER
  /** What the running loop draws. A loop ends when this is no longer its own. */
  private setup: Setup | undefined
  /** Resolves when a paused or failed picture should be drawn again. */
  private change = Promise.withResolvers<void>()

  constructor(listeners: Listeners) {
    this.listeners = listeners
    for (const { engine, button } of this.buttons) {
      button.onclick = () => {
        this.engine = engine
        this.play()
      }
    }
    byId('size').onchange = () => this.show(this.demo, this.files, this.values)
    byId('pause').onclick = () => this.pause(!this.isPaused)
    this.markPause()
  }

  show(demo: string, files: ShaderFiles, values: Values): void {
    if (demo !== this.demo) this.moment = POSTER
    Object.assign(this, { demo, files, values })
    this.followsMouse = followsMouse(Object.values(files))
    // Otherwise a finger on the picture scrolls the page.
    byId('screen').style.touchAction = this.followsMouse ? 'none' : ''
    const computes = Object.values(files).some(({ shader }) => shader.reflection.stage === 'compute')
    if (computes && this.engine === 'webgl') this.engine = 'wasm'
    for (const { engine, button, time, note } of this.buttons) {
      button.disabled = computes && engine === 'webgl'
      time.textContent = '–'
      note.textContent = button.disabled ? 'has no compute' : 'not timed yet'
    }
    this.play()
  }

  redraw(): void {
    this.change.resolve()
  }

  pause(isPaused: boolean): void {
    this.isPaused = isPaused
    if (!isPaused) this.listeners.onPlay()
    this.markPause()
    this.redraw()
  }

  private markPause(): void {
    const { isPaused } = this
    Object.assign(byId('pause'), { ariaPressed: `${isPaused}`, textContent: isPaused ? 'Play' : 'Pause' })
  }

  private async play(): Promise<void> {
    const { demo, files, engine } = this
    if (!demo) return
    const width = Number(byId<HTMLSelectElement>('size').value)
    const setup = (this.setup = { demo, files, engine, size: { width, height: (width * 9) / 16 } })
    for (const each of this.buttons) each.button.ariaPressed = `${each.engine === engine}`
    byId('screen').ariaBusy = 'true'

    const times: number[] = []
    while (this.setup === setup) {
      const start = performance.now()
      this.change = Promise.withResolvers()
      const mouse = this.followsMouse ? this.mouse.take(setup.size) : POSTER.mouse
      const inputs = { ...this.moment, mouse, controls: structuredClone(this.values) }
      let failure = ''
      try {
        const frame = await this.painter.ask({ setup: times.length ? undefined : setup, inputs })
        if (!frame) return
        if (times.push(frame.milliseconds) > TIMED_FRAMES) times.shift()
        this.present(setup, frame, times)
      } catch (error) {
        // The page has no such option to raise.
        failure = (error as Error).message.replace(/If it .*`loopBudget`\./, 'Click the picture to find it.')
        times.length = 0
      }
      Object.assign(byId('failure'), { textContent: failure, hidden: !failure })
      byId('screen').ariaBusy = 'false'
      this.listeners.onOutcome(failure)
      await new Promise(requestAnimationFrame)
      // The first frame's time includes making its kernels, so even a paused picture is drawn twice.
      if (this.setup !== setup) return
      if (failure || (this.isPaused && times.length > 1)) {
        this.listeners.onStill({ setup, inputs })
        await this.change.promise
      } else if (!this.isPaused) this.advance(Math.min(performance.now() - start, 250) / 1000)
    }
  }

  private advance(delta: number): void {
    const { time, frame, mouse } = this.moment
    this.moment = { time: time + delta, delta, frame: frame + 1, mouse }
  }

  private present({ engine, size }: Setup, { data, label }: Frame, times: number[]): void {
    const canvas = byId<HTMLCanvasElement>('picture')
    if (canvas.width !== size.width) Object.assign(canvas, size)
    canvas.getContext('2d')!.putImageData(new ImageData(data, size.width), 0, 0)

    const median = times.toSorted((a, b) => a - b)[(times.length - 1) >> 1]
    const { time, note } = this.buttons.find((each) => each.engine === engine)!
    time.textContent = formatTime(median)
    note.textContent = note.title = label
    byId('rate').textContent =
      `${((size.width * size.height) / median / 1000).toFixed(1)} million pixels a second`
  }
}
