import type { RefObject } from "react";

const PANEL_PX = 500;

interface Placement {
  anchor: RefObject<{ getBoundingClientRect: () => DOMRect }>;
  side: "left" | "right" | "top";
  align: "start" | "center";
}

/** Beside the button, where the panel can be as tall as the window. With no room there, at the foot of the window. */
export function placementBy(opener: HTMLElement | null): Placement {
  let last = opener?.isConnected ? opener.getBoundingClientRect() : undefined;
  const side = last && (last.left > PANEL_PX ? "left" : innerWidth - last.right > PANEL_PX && "right");
  function getBoundingClientRect(): DOMRect {
    // A row goes when its finding does. The panel then stays where it was.
    if (opener?.isConnected) last = opener.getBoundingClientRect();
    return side && last ? last : new DOMRect(innerWidth / 2, innerHeight, 0, 0);
  }
  return { anchor: { current: { getBoundingClientRect } }, side: side || "top", align: side ? "start" : "center" };
}
