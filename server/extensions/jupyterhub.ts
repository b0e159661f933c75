import type { Extension } from "@/server/extension-points/extension";
import { heldByMark } from "@/server/holders/holder-source";

const USERNAME = "hub.jupyter.org/username";

/** The list of users is in the hub's own database, so nothing in the cluster can show a home to be abandoned. */
export const jupyterHub: Extension = {
  id: "jupyterhub",
  holdsClaim({ labels, annotations }) {
    const user = annotations[USERNAME] ?? labels[USERNAME];
    if (user === undefined && (labels.component ?? labels["app.kubernetes.io/component"]) !== "singleuser-storage")
      return [];
    const reason = "This is a home folder, mounted only while its user is signed in. Only the hub knows who has left.";
    return [heldByMark("jupyterhub", user ? `JupyterHub user ${user}` : "A JupyterHub user", reason, user)];
  },
};
