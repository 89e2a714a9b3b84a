export interface StartOptions {
  /** A random UUID by default. */
  id?: string;
}

export interface ResumeOptions {
  /** How long to wait for another writer to let go, in milliseconds. */
  wait?: number;
}

export interface ForkOptions {
  /** The uuid of the message to go on from. The end of the active branch by default. */
  at?: string;
  title?: string;
}
