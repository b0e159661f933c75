"use client";

import { useState, type ReactNode } from "react";
import { useOperation } from "@/components/data/hooks";
import { Card } from "@/components/ui/card";
import { Command } from "@/components/ui/command";
import { Segmented, Toolbar } from "@/components/ui/filters";
import { Loaded } from "@/components/ui/states";

const SHELLS = [
  { value: "sh", label: "sh" },
  { value: "powershell", label: "PowerShell" },
];

export function ExportCommands(): ReactNode {
  const query = useOperation("imports.commands", {}, { topics: [] });
  const [title, setTitle] = useState("");
  const [shell, setShell] = useState("sh");
  return (
    <Card title="1 · Make an export" padded>
      <Loaded query={query}>
        {(formats) => {
          const format = formats.find((other) => other.title === title) ?? formats[0];
          return (
            format && (
              <div className="space-y-3">
                <Toolbar>
                  <Segmented
                    label="Kind of export"
                    value={format.title}
                    onChange={setTitle}
                    options={formats.map((other) => ({ value: other.title, label: other.title }))}
                  />
                  {format.powershell && <Segmented label="Shell" value={shell} onChange={setShell} options={SHELLS} />}
                </Toolbar>
                <Command>{(shell === "powershell" && format.powershell) || format.sh}</Command>
                <p className="text-[13px] text-dim">
                  The command changes nothing. Import a cluster together with its cloud's disks, and each PV is matched
                  to its disk.
                </p>
              </div>
            )
          );
        }}
      </Loaded>
    </Card>
  );
}
