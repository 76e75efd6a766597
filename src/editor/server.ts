// The language server: which request goes to which feature.
import { TextDocument } from 'vscode-languageserver-textdocument'
import {
  DidChangeWatchedFilesNotification,
  MarkupKind,
  TextDocuments,
  TextDocumentSyncKind,
  type Connection,
  type InitializeParams,
  type ServerCapabilities,
  type TextDocumentPositionParams,
} from 'vscode-languageserver'
import { EXTENSIONS } from '../plugin/options.ts'
import { cursorAt, type Cursor } from './analysis/cursor.ts'
import { complete } from './features/completion.ts'
import { findDefinition } from './features/definition.ts'
import { Publisher } from './features/diagnostics.ts'
import { hover } from './features/hover.ts'
import { outline } from './features/outline.ts'
import { helpWithSignature } from './features/signature-help.ts'
import { Projects } from './projects.ts'
import { pathOfUri, Workspace } from './workspace.ts'

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  definitionProvider: true,
  completionProvider: { triggerCharacters: ['.'] },
  signatureHelpProvider: { triggerCharacters: ['(', ','] },
  documentSymbolProvider: true,
}

const WATCHED = [`**/*.{${EXTENSIONS.join(',')}}`, '**/softshade.config.*']

function foldersOf({ workspaceFolders, rootUri }: InitializeParams): string[] {
  const uris = workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : [])
  return uris.length ? uris.map(pathOfUri) : [process.cwd()]
}

/** `config` takes the place of every project's own softshade.config.js. */
export function serve(connection: Connection, config?: string): void {
  const documents = new TextDocuments(TextDocument)
  const projects = new Projects(config)
  const workspace = new Workspace(projects)
  const publisher = new Publisher(workspace, connection)
  let client: InitializeParams['capabilities'] = {}

  connection.onInitialize((params) => {
    client = params.capabilities
    projects.folders = foldersOf(params)
    return { capabilities: CAPABILITIES, serverInfo: { name: 'softshade' } }
  })
  connection.onInitialized(() => {
    if (!client.workspace?.didChangeWatchedFiles?.dynamicRegistration) return
    const watchers = WATCHED.map((globPattern) => ({ globPattern }))
    connection.client
      .register(DidChangeWatchedFilesNotification.type, { watchers })
      .catch((error) => connection.console.warn(`files are not watched: ${error.message}`))
  })

  documents.onDidChangeContent(({ document }) => {
    workspace.update(document)
    publisher.schedule()
  })
  documents.onDidClose(({ document }) => {
    workspace.close(document)
    publisher.schedule()
  })
  // Not every editor watches files, so a save also looks at the disk again.
  for (const onEvent of [documents.onDidSave, connection.onDidChangeWatchedFiles]) {
    onEvent(() => {
      workspace.forgetAll()
      publisher.schedule()
    })
  }

  /** Makes a request's handler, which gives the first answer from the shaders that the cursor is in. */
  function atCursor<Answer>(answer: (cursor: Cursor, document: TextDocument) => Answer | undefined) {
    return async ({ textDocument, position }: TextDocumentPositionParams): Promise<Answer | null> => {
      const document = documents.get(textDocument.uri)
      if (!document) return null
      const offset = document.offsetAt(position)
      for await (const view of workspace.viewsAt(document, offset)) {
        const result = answer(cursorAt(view, offset), document)
        if (result) return result
      }
      return null
    }
  }

  const takesMarkdown = (): boolean =>
    !!client.textDocument?.hover?.contentFormat?.includes(MarkupKind.Markdown)
  connection.onHover(atCursor((cursor, document) => hover(cursor, document, takesMarkdown())))
  connection.onDefinition(atCursor((cursor) => findDefinition(cursor, workspace)))
  connection.onCompletion(atCursor(complete))
  connection.onSignatureHelp(atCursor(helpWithSignature))
  connection.onDocumentSymbol(async ({ textDocument }) => {
    const document = documents.get(textDocument.uri)
    return document
      ? (await workspace.check(document)).views.flatMap((view) => outline(view, document))
      : null
  })

  documents.listen(connection)
  connection.listen()
}
