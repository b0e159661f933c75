import { LifeBuoy } from "lucide-react";
import type { ReactNode } from "react";
import { RemedyButton } from "@/components/plans/remedy-button";
import { Callout } from "@/components/ui/callout";
import { hasEnded } from "@/server/model/run";
import type { RunView } from "@/server/views/run-view";

export function RescueOffer({ run }: { run: RunView }): ReactNode {
  const { remedies } = run;
  if (remedies.length === 0) return null;
  const title = remedies.length === 1 ? "A deleted PVC is" : `${remedies.length} deleted PVCs are`;
  const buttons = remedies.map((remedy) => <RemedyButton key={remedy.target.uid} remedy={remedy} variant="primary" />);
  return (
    <Callout tone="danger" icon={LifeBuoy} title={`${title} still there, and can be rescued`} actions={buttons}>
      <p>
        Kubernetes finishes the delete as soon as nothing holds it back. A rescue keeps the data, and stops no pod.
        {!hasEnded(run) && " Cancel this run first: it holds the PVC's lock until it ends."}
      </p>
    </Callout>
  );
}
