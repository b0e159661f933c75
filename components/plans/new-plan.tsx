"use client";

import { useMutation } from "@tanstack/react-query";
import { useRouter, useSearchParams } from "next/navigation";
import { useEffect, type ReactNode } from "react";
import { callAction } from "@/components/data/client";
import { paths } from "@/components/paths";
import { Card } from "@/components/ui/card";
import { PageHeader } from "@/components/ui/page-header";
import { Failed } from "@/components/ui/states";
import { createPlan } from "@/server/actions/plans";
import { planRequestFrom } from "./plan-request";

/**
 * Makes the plan that a link describes, then gives way to it. That is a write, so a GET cannot do it. Only the header is
 * drawn meanwhile, where the wizard has its own, so that the plan moves nothing when it comes.
 */
export function NewPlan(): ReactNode {
  const router = useRouter();
  const search = useSearchParams().toString();
  const { mutate, error } = useMutation({
    mutationFn: async (link: string) =>
      callAction(createPlan, { ...planRequestFrom(new URLSearchParams(link)), limit: 1 }),
  });
  useEffect(() => mutate(search, { onSuccess: ({ id }) => router.replace(paths.plan(id)) }), [mutate, router, search]);
  return (
    <>
      <PageHeader
        eyebrow="Plan · nothing has changed yet"
        title={error ? "Could not make this plan" : "Planning…"}
        description={
          !error && <output>Unberth is working out the steps. You read them before anything is applied.</output>
        }
      />
      {error && (
        <Card>
          <Failed error={error} retry={() => location.reload()} />
        </Card>
      )}
    </>
  );
}
