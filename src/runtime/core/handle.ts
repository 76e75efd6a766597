// Users hold contexts, textures and the like as handles, whose types show nothing of their insides. Each has a second
// type, named `...State`, that the runtime sees the same object by once it has checked it.

declare const kind: unique symbol

/** Only the runtime can make one. */
export interface Handle<Kind extends string> {
  readonly [kind]: Kind
}

/** The mark exists only for the type checker. */
export const asHandle = <State extends Handle<string>>(state: Omit<State, typeof kind>): State =>
  state as State
