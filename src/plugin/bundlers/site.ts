import type { GuardFactory } from './vite-access.ts'

/** What is learnt of a build once it starts. Vite shares it with the builds that pre-bundle its dependencies. */
export interface Site {
  root?: string
  guards?: GuardFactory
}
