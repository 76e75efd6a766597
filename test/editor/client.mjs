// A small client that talks to the built `softshade lsp --stdio`, for the tests and the benchmark.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { createProtocolConnection } from 'vscode-languageserver/node'

const CLI = join(import.meta.dirname, '../../dist/cli/index.js')

export async function startClient(root) {
  const server = spawn(process.execPath, [CLI, 'lsp', '--stdio'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const connection = createProtocolConnection(server.stdout, server.stdin)
  const uriOf = (name) => (name.startsWith('untitled:') ? name : pathToFileURL(join(root, name)).href)
  const versions = new Map()
  const published = new Map()
  let onPublish = () => {}
  connection.onNotification('textDocument/publishDiagnostics', (message) => {
    published.set(message.uri, message)
    onPublish()
  })
  connection.listen()
  const capabilities = { textDocument: { hover: { contentFormat: ['markdown'] } } }
  await connection.sendRequest('initialize', { processId: process.pid, rootUri: uriOf(''), capabilities })
  await connection.sendNotification('initialized', {})

  function nextVersion(name) {
    versions.set(name, (versions.get(name) ?? 0) + 1)
    return { uri: uriOf(name), version: versions.get(name) }
  }
  const notify = (method, params) => connection.sendNotification(`textDocument/${method}`, params)

  return {
    pid: server.pid,
    open: (name, text, languageId = 'glsl') =>
      notify('didOpen', { textDocument: { ...nextVersion(name), languageId, text } }),
    /** Without a range, replaces the whole text. */
    change: (name, text, range) =>
      notify('didChange', { textDocument: nextVersion(name), contentChanges: [{ text, range }] }),
    save: (name) => notify('didSave', { textDocument: { uri: uriOf(name) } }),
    close: (name) => notify('didClose', { textDocument: { uri: uriOf(name) } }),
    ask: (method, name, position) =>
      connection.sendRequest(`textDocument/${method}`, { textDocument: { uri: uriOf(name) }, position }),
    /** What the editor shows at this moment. */
    shown: (name) => published.get(uriOf(name))?.diagnostics,
    /** Waits for the diagnostics of an open document's present text. */
    async diagnostics(name) {
      while (published.get(uriOf(name))?.version !== versions.get(name))
        await new Promise((resolve) => (onPublish = resolve))
      return this.shown(name)
    },
    /** Gives the server's exit status. */
    async stop() {
      await connection.sendRequest('shutdown')
      const [[status]] = await Promise.all([once(server, 'exit'), connection.sendNotification('exit')])
      connection.dispose()
      return status
    },
  }
}
