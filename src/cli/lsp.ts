import { createConnection } from 'vscode-languageserver/node'
import { serve } from '../editor/server.ts'

export function startServer({ config }: { config?: string }): void {
  // The library finds `--stdio` itself, and then keeps what a config logs out of the protocol's stream.
  serve(createConnection(), config)
}
