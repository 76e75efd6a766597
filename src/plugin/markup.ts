/** Blanks what is no JavaScript in a component: all but its `<script>` elements, and Astro's front matter. */
export function withoutMarkup(code: string, path: string): string {
  if (!/\.(?:vue|svelte|astro)$/.test(path)) return code
  const blank = (text: string): string => ' '.repeat(text.length)
  const fenced = path.endsWith('.astro')
    ? /^((?:\s|<!--[^]*?-->)*---)([^]*?)(?=\n[ \t]*---)/.exec(code)
    : null
  // A part of a component, which the bundler asks for under the component's path, is a script already.
  if (!fenced && !/<script\b/.test(code)) return code
  const [head = '', fence = '', frontMatter = ''] = fenced ?? []
  const markup = /(?:^|<\/script>)[^]*?(?:<script\b(?:"[^"]*"|[^">])*>|$)/g
  return blank(fence) + frontMatter + code.slice(head.length).replace(markup, blank)
}
