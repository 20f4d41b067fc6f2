// How the job ended, in a line.
import type { Trace } from "../trace";

export function endingOf({ findings, hosts }: Trace): { text: string; isClean: boolean } {
  const inState = (state: string) => hosts.filter((host) => host.state === state);
  const [failed, finished] = [inState("failed"), inState("finished")];
  const ending = findings.find((finding) => finding.kind === "ending");
  const fault = (text: string) => ({ text, isClean: false });
  if (ending) return fault(ending.title);
  if (failed.length > 1) return fault(`The job failed on ${failed.length} hosts`);
  if (failed.length > 0) return fault(`The job failed on host ${failed[0].name}`);
  if (finished.length === hosts.length) return { text: "The job finished", isClean: true };
  if (finished.length === 0) return fault("The trace stops short: the job was killed, or is still running");
  return fault(`The job finished on ${finished.length} of ${hosts.length} hosts; the rest is not known`);
}
