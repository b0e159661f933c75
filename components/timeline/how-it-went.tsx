import { EyeOff, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { paths } from "@/components/paths";
import { Callout } from "@/components/ui/callout";
import { Link } from "@/components/ui/link";
import type { EventItem } from "@/server/timeline/read/event-item";
import type { RecordedVolumeView } from "@/server/views/recorded-volume";
import { When } from "./when";

/** A PV that has vanished does not prove that its disk has. */
function fateOfDisk({ diskSeenDeleted, reclaimPolicy, pv, diskId, deletions }: RecordedVolumeView): string {
  if (diskSeenDeleted) return "Its disk was deleted too.";
  if (!pv && !diskId) return "Unberth never saw a PV or a disk for it.";
  const object = deletions.find(({ target }) => target.group)?.target;
  if (object) return `Its ${object.kind} was deleted too. Unberth cannot see the storage behind that.`;
  const unseen = "Unberth did not see what became of its disk.";
  if (reclaimPolicy === "Retain") return `${unseen} The reclaim policy was Retain, so it probably still exists.`;
  if (reclaimPolicy !== "Delete") return unseen;
  return `${unseen} The reclaim policy was Delete, so its driver should have removed it. Look in your storage system to be sure.`;
}

function By({ deletions }: { deletions: EventItem[] }): ReactNode {
  const [last, ours] = [deletions.at(-1), deletions.findLast(({ run }) => run)?.run];
  if (!last) return null;
  if (!ours) return "Unberth has no record of deleting it. The audit log of your cluster or cloud can say who did.";
  const run = (
    <Link href={paths.run(ours.id)} className="link">
      a run for {ours.who}
    </Link>
  );
  return last.run ? (
    <>Unberth deleted it, in {run}. </>
  ) : (
    <>Unberth deleted a part of it, in {run}, but not the last. </>
  );
}

export function HowItWent({ volume }: { volume: RecordedVolumeView }): ReactNode {
  const { deleted, deletedAt, deletions, source } = volume;
  if (deleted === null)
    return (
      <Callout icon={EyeOff} title="This volume is outside your access now">
        This page shows what happened while it was within it.
      </Callout>
    );
  if (deletedAt === null)
    return (
      <Callout tone="warning" icon={EyeOff} title="Unberth can no longer see this volume. It may still exist">
        <p>
          It was last seen in {source}. The source that has it is no longer read, or is outside your access.{" "}
          <Link href={paths.sources} className="link">
            See the sources
          </Link>
        </p>
      </Callout>
    );
  const notBefore = deletions.at(-1)?.notBefore ?? null;
  return (
    <Callout
      icon={Trash2}
      title={
        <>
          This volume was deleted {notBefore === null && "on "}
          <When at={deletedAt} notBefore={notBefore} />
          {notBefore !== null && ", while Unberth was not watching"}
        </>
      }
    >
      <p>
        <By deletions={deletions} />
      </p>
      <p>{fateOfDisk(volume)}</p>
    </Callout>
  );
}
