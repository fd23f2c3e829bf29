/**
 * `npm run test:full`, or `--mode full` after any other test command, runs everything at full length and starts a new
 * process for every command. Otherwise the costly loops run short, and commands run in warm processes.
 */
export const FULL = process.env.BELAY_TEST_LENGTH === "full";
