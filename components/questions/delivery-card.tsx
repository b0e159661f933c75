"use client";

import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { useAction, useCannotChange } from "@/components/data/hooks";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import type { Tone } from "@/components/ui/tone";
import { TimeAgo } from "@/components/ui/values";
import { retryMessages } from "@/server/actions/messages";
import type { Delivery } from "@/server/integrations/outbox/outbox";
import { aboutOf } from "@/server/model/question";
import { count } from "@/server/model/words";
import { CHANNEL_NAMES } from "./looks";

const LOOKS: Record<Delivery["state"], [label: string, tone: Tone]> = {
  pending: ["Sending", "info"],
  delivered: ["Delivered", "good"],
  failed: ["Failed", "danger"],
  withdrawn: ["Not sent", "quiet"],
};

const isStuck = ({ state, lastError }: Delivery): boolean =>
  state === "failed" || (state === "pending" && lastError !== null);

function DeliveryRow({ delivery }: { delivery: Delivery }): ReactNode {
  const { channel, state, attempts, deliveredAt, nextTryAt, lastError } = delivery;
  const [label, tone] = state === "pending" && lastError ? (["Retrying", "warning"] as const) : LOOKS[state];
  return (
    <li aria-label={CHANNEL_NAMES[channel]} className="space-y-1 px-4 py-2.5">
      <p className="flex flex-wrap items-center gap-2">
        <span className="mr-auto font-medium">{CHANNEL_NAMES[channel]}</span>
        {deliveredAt !== null && (
          <span className="text-dim">
            <TimeAgo at={deliveredAt} />
          </span>
        )}
        <Badge tone={tone}>{label}</Badge>
      </p>
      {isStuck(delivery) && (
        <p className="wrap-anywhere text-soft">
          {lastError}{" "}
          <span className="text-dim">
            {count(attempts, "try", "tries")} so far.{" "}
            {nextTryAt !== null && (
              <>
                Next: <TimeAgo at={nextTryAt} />.
              </>
            )}
          </span>
        </p>
      )}
    </li>
  );
}

export function DeliveryCard({ id, deliveries }: { id: string; deliveries: Delivery[] }): ReactNode {
  const retry = useAction(retryMessages);
  const cannotChange = useCannotChange();
  return (
    <Card
      title="Delivery"
      className="text-[13px]"
      actions={
        deliveries.some(isStuck) && (
          <Button
            size="sm"
            icon={RotateCw}
            busy={retry.isPending}
            disabledReason={cannotChange}
            onClick={() => retry.mutate({ about: aboutOf(id) })}
          >
            Send again
          </Button>
        )
      }
    >
      <ul className="divide-y">
        {deliveries.map((delivery) => (
          <DeliveryRow key={delivery.channel} delivery={delivery} />
        ))}
      </ul>
    </Card>
  );
}
