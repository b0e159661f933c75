import type { Policy } from "@/server/model/policy";
import type { Ref } from "@/server/model/ref";
import type { Transaction } from "@/server/store/store";
import type { RunRow } from "./run-record";
import type { Runs } from "./runs";

/**
 * Plans and starts one quarantine under a policy's standing consent, with its order to purge if the policy gives one.
 * `alongside` runs in the transaction that creates the run. If it throws, there is no run.
 */
export async function quarantineUnderPolicy(
  _runs: Runs,
  _policy: Policy,
  _target: Ref,
  _alongside: (transaction: Transaction, run: RunRow) => Promise<void>,
): Promise<RunRow> {
  throw new Error("TODO(consent)");
}
