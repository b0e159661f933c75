import clsx from "clsx";
import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { Link } from "@/components/ui/link";
import { Absent } from "@/components/ui/values";
import type { ClaimClassView } from "@/server/extensions/volume-attributes-class/views/claim-view";

const MEANINGS = { Current: "on the volume", Target: "being attempted", Requested: "in the spec" };

/** The three classes that a claim can name, side by side, with the parameters that differ marked. */
export function Comparison({ view: { claim, sides, parameters, status } }: { view: ClaimClassView }): ReactNode {
  return (
    <table
      aria-label="VolumeAttributesClasses compared"
      className="w-full table-fixed text-[13px] wrap-anywhere **:[td,th]:px-2 **:[td,th]:text-left"
    >
      <thead>
        <tr className="align-top">
          <th scope="col">
            <span className="sr-only">Parameter</span>
          </th>
          {sides.map(({ role, name, missing }) => (
            <th key={role} scope="col" className="pb-3 font-normal">
              <span className="block caps tracking-normal text-dim sm:tracking-wider">{role}</span>
              <span className="mt-1 block font-medium sm:text-base">
                {name === null ? (
                  <Absent />
                ) : missing ? (
                  name
                ) : (
                  <Link href={paths.class({ source: claim.source, name })} className="link">
                    {name}
                  </Link>
                )}
              </span>
              <span className={clsx("block text-xs", missing ? "text-danger" : "text-dim")}>
                {missing ? "does not exist" : role === "Target" && status ? status : name && MEANINGS[role]}
              </span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody className="font-mono text-xs">
        {parameters.map(({ key, values, differs }) => (
          <tr key={key} className="border-t">
            <th scope="row" className="py-2 font-normal text-dim max-sm:px-0!">
              {key}
            </th>
            {sides.map(({ role, name, missing }, side) => {
              const value = values[side] ?? null;
              const changed = differs && side > 0 && value !== values[0];
              if (name === null || missing)
                return (
                  <td key={role}>
                    <Absent label="No VolumeAttributesClass" />
                  </td>
                );
              return (
                <td key={role} className="py-2">
                  {changed ? (
                    <mark
                      data-tone="warning"
                      className="-mx-1 rounded-sm bg-tone-wash px-1 py-0.5 font-semibold text-tone"
                    >
                      {value ?? "not set"}
                    </mark>
                  ) : (
                    (value ?? <span className="text-dim">not set</span>)
                  )}
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
