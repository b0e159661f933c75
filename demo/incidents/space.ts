import { demoContents } from "../contents";
import { application, teamNamespace, untilServing } from "../fleet";
import type { Incident } from "../incident";
import { findingsLink } from "../links";
import { resizers } from "./class-changes";

export const nearlyFull: Incident = {
  id: "nearly-full",
  title: "A volume that will be full tomorrow",
  story:
    "A database has filled 94% of its disk and is still growing, and a mail spool is running out of inodes. Expand them before writes begin to fail.",
  link: findingsLink({ q: "notifications" }),
  async stage(stage) {
    const contents = await stage.once(demoContents);
    contents.set("notifications/outbox-db-data", { bytes: 0.94, bytesPerHour: 0.003 });
    contents.set("notifications/mail-spool-data", { bytes: 0.31, inodes: 0.97 });
    await stage.once(resizers);
    await stage.lab.kube.apply(
      teamNamespace("notifications", "commerce"),
      application("notifications/outbox-db", "200Gi", "ssd"),
      application("notifications/mail-spool", "20Gi"),
    );
    await untilServing(stage.lab, "notifications", 2);
  },
};

export const oversized: Incident = {
  id: "oversized",
  title: "2 TiB for 40 GiB of data",
  story:
    "A PVC was sized for a migration that is long over. It is in use, so it is no orphan, but most of it is spare.",
  link: "/costs/oversized",
  async stage(stage) {
    (await stage.once(demoContents)).set("archive/scans-data", { bytes: 0.021 });
    await stage.lab.kube.apply(teamNamespace("archive", "platform"), application("archive/scans", "2Ti", "ssd"));
    await untilServing(stage.lab, "archive", 1);
  },
};
