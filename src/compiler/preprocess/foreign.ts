// Characters that GLSL does not have, most of them pasted from a web page or a word processor.

const PASTED: [RegExp, string, string][] = [
  [/[\xa0\u202f]/, 'a non-breaking space', 'type a plain space'],
  [/\p{Z}/u, 'a typographic space', 'type a plain space'],
  [/[\p{Cf}\p{Cc}]/u, 'an invisible character', 'delete it'],
  [/[\u2018-\u201f]/, 'a curly quote', 'GLSL has no strings'],
  [/["'`]/, 'a quote', 'GLSL has no strings'],
  [/[\u2010-\u2015\u2212]/, 'a typographic dash', 'type `-`'],
  [/\ufffd/, 'a byte that is not UTF-8', 'save the file as UTF-8'],
  [/\\/, 'a backslash', 'to join lines it must be the last character of its line'],
  [/\$/, 'a dollar sign', "a template must be filled in first, or be listed in the plugin's `unchecked`"],
  [/\p{L}/u, 'a letter outside ASCII', 'those can only be in comments'],
]

/** Names a character that GLSL does not have, and where it is likely to come from. */
export function describeForeign(character: string): string {
  const code = `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}`
  const [, name, advice] = PASTED.find(([pattern]) => pattern.test(character)) ?? []
  if (name) return `${name} (${code}) cannot be here; ${advice}`
  const plain = character === '\u037e' ? ';' : character.normalize('NFKC')
  return `\`${character}\` (${code}) is no part of GLSL${plain !== character && /^[!-~]+$/.test(plain) ? `; type \`${plain}\`` : ''}`
}

/** Says so if the text is UTF-16 that was read as UTF-8. */
export function describeEncoding(text: string): string | undefined {
  const isUtf16 = /^(?:[\ufffd\xfe\xff]{2}|[^\0]\0[^\0]\0|\0[^\0]\0)/.test(text)
  return isUtf16 ? 'the file seems to be saved as UTF-16; save it as UTF-8' : undefined
}
