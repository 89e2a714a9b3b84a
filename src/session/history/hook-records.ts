// What a session that Claude Code's hooks record has beyond any other.

/** The `promptSource` of its prompts. */
export const HOOK_SOURCE = "hook";
/** A hook failed, so the turn that this record lies in has changes that no step holds. */
export const UNPROTECTED = "belay-unprotected";
/** Written by an import: the prompts `hookUuid` and `clientUuid` are one, recorded by a hook and by the client. */
export const SAME_PROMPT = "belay-same-prompt";
