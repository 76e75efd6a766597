// How GLSL and the IR look in CodeMirror.
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language'
import type { Extension } from '@codemirror/state'
import { EditorView } from '@codemirror/view'
import { tags } from '@lezer/highlight'

/** The first pattern that matches names the token. */
function language(patterns: Record<string, RegExp>): StreamLanguage<{ inComment: boolean }> {
  return StreamLanguage.define<{ inComment: boolean }>({
    languageData: { commentTokens: { line: '//' } },
    startState: () => ({ inComment: false }),
    token(stream, state) {
      if (state.inComment || stream.match('/*')) {
        const isOpen = !stream.match(/^.*?\*\//)
        if (isOpen) stream.skipToEnd()
        state.inComment = isOpen
        return 'comment'
      }
      for (const [name, pattern] of Object.entries({ comment: /^\/\/.*/, ...patterns }))
        if (stream.match(pattern)) return name
      if (!stream.match(/^\w+/)) stream.next()
      return null
    },
  })
}

const number = /^(?:0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)[uf]?|^(?:true|false)\b/i

export const glsl = language({
  meta: /^#.*/,
  number,
  typeName: /^(?:void|bool|u?int|float|[biu]?vec\d|mat\d(?:x\d)?|[iu]?(?:sampler|image)[\dC]\w+)\b/,
  keyword:
    /^(?:uniform|in|out|inout|const|layout|buffer|shared|flat|struct|precision|(?:high|medium|low)p|if|else|for|while|do|switch|case|default|break|continue|return|discard)\b/,
  labelName: /^gl_\w+|^\w+(?=\()/,
})

export const ir = language({
  keyword: /^(?:function|Loop|If|Else|Block|Break|Continue|Return|Call)\b/,
  labelName: /^[A-Z]\w*/,
  typeName: /^[$@]\d+/,
  name: /^%\d+/,
  number,
})

export const named = (name: string): Extension => EditorView.contentAttributes.of({ 'aria-label': name })

export const theme = [
  EditorView.theme(
    {
      '&': { height: '100%' },
      '&.cm-focused': { outline: '2px solid var(--accent)', outlineOffset: '-2px' },
      // The text would otherwise be painted over the ring.
      '&.cm-editor': { padding: '2px' },
      '.cm-scroller': { font: 'var(--code)' },
      '.cm-gutters': { background: 'var(--panel)', color: 'var(--faint)', border: 'none' },
      '.cm-activeLine, .cm-activeLineGutter': { background: '#ffffff09' },
      '.cm-tooltip': { background: 'var(--raised)', border: '1px solid var(--line)', borderRadius: '6px' },
    },
    { dark: true },
  ),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.comment, color: 'var(--faint)' },
      { tag: [tags.keyword, tags.meta], color: '#f78cb8' },
      { tag: tags.typeName, color: '#6fd3de' },
      { tag: tags.labelName, color: '#b4a7ff' },
      { tag: tags.number, color: '#ffb385' },
    ]),
  ),
]
