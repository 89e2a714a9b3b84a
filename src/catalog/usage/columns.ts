/** A model's response is one row of numbers. Two of them hash its id. */
export const Column = {
  idLow: 0,
  idHigh: 1,
  time: 2,
  /** An index into the list of models that goes with the rows. */
  model: 3,
  /** 1 if the record says that it was copied from another session. */
  isCopy: 4,
  input: 5,
  output: 6,
  cacheCreation: 7,
  /** The part of `cacheCreation` that went to the one-hour cache. */
  cacheCreation1h: 8,
  cacheRead: 9,
} as const;
export const ROW_SIZE = 10;
