// The values of a probed pixel, at the ends of the lines that set them.
import { StateEffect, StateField } from '@codemirror/state'
import { Decoration, EditorView, type DecorationSet } from '@codemirror/view'
import { formatStep, type Step } from 'unplugin-softshade/probe'

interface Note {
  /** The last step of each variable, and of each other thing on the line. */
  latest: Map<string, string>
  /** The first fault, which no later round hides. */
  fault?: string
}

const setNotes = StateEffect.define<DecorationSet>()

/** Any edit takes them away, since they are no longer true. */
export const notes = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (shown, { docChanged, effects }) =>
    effects.find((effect) => effect.is(setNotes))?.value ?? (docChanged ? Decoration.none : shown),
  provide: (field) => EditorView.decorations.from(field),
})

function collect(steps: Step[], file: string, byLine: Map<number, Note>): Map<number, Note> {
  for (const step of steps) {
    if (step.file === file && step.kind !== 'call') {
      const note: Note = byLine.get(step.line) ?? { latest: new Map() }
      if (step.kind === 'fault') note.fault ??= formatStep(step)
      else note.latest.set(step.kind === 'set' ? step.name : `${step.column}`, formatStep(step))
      byLine.set(step.line, note)
    }
    if (step.kind === 'call') collect(step.steps, file, byLine)
    if (step.kind === 'loop') for (const round of step.rounds) collect(round.steps, file, byLine)
  }
  return byLine
}

export function showNotes(view: EditorView, file: string, steps: Step[]): void {
  const { doc } = view.state
  const ranges = [...collect(steps, file, new Map())].map(([line, { latest, fault }]) => {
    const attributes = { 'data-note': fault ?? [...latest.values()].join('; ') }
    return Decoration.line({ class: fault ? 'faulty' : '', attributes }).range(doc.line(line).from)
  })
  view.dispatch({ effects: setNotes.of(Decoration.set(ranges, true)) })
}
