"use client";

import type { ReactNode } from "react";
import { chooseCluster } from "./choice";

/** Under an empty list, which must not be taken for the whole fleet's. */
export function OthersHidden(): ReactNode {
  return (
    <>
      Other clusters are hidden.{" "}
      <button type="button" className="link" onClick={() => chooseCluster(null)}>
        Show all clusters
      </button>
    </>
  );
}
