import { Claims } from "@/server/model/kubernetes/storage";
import type { Choice } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { optionalText } from "@/server/playbooks/arguments";
import { commonOptions, definePlaybook, refusal, targetOf } from "@/server/playbooks/playbook";
import { remedyOf, withoutHelp } from "../findings/remedies";
import { classStateOf } from "../findings/state";
import { meansStorageClass, storageClassMove } from "../findings/storage-class";
import { whyUnchangeable } from "./preflight";
import { afterReturnTo, attemptedClass, classValues, routeTo } from "./route";

export const changeClass = definePlaybook({
  id: "change-class",
  options: commonOptions.extend({ to: optionalText, override: optionalText }),
  plan({ target, options: { to, override }, planId }, inventory) {
    const claim = targetOf(inventory, target, Claims);
    const title = `Change the VolumeAttributesClass of ${describeRef(claim)}${to ? ` to ${to}` : ""}`;
    const unchangeable = whyUnchangeable(claim, inventory);
    const mistake = meansStorageClass(to, claim, inventory);
    if (unchangeable) {
      const [remedy] = storageClassMove(claim, to, inventory).map(withoutHelp);
      return refusal(title, mistake ?? { message: unchangeable, remedy });
    }

    const state = classStateOf(claim);
    const values = classValues(claim, inventory).map((value) =>
      value.value === state.requested ? { ...value, disabled: "The PVC already requests it." } : value,
    );
    const choice: Choice = { type: "one", option: "to", label: "New VolumeAttributesClass", value: to ?? "", values };
    if (mistake) return { ...refusal(title, mistake), choices: [choice] };
    if (!to || to === state.requested) {
      const message = to ? `The PVC already requests ${to}.` : "Choose the VolumeAttributesClass to change to.";
      return {
        ...refusal(title, { message, needless: Boolean(to) }),
        summary: "Nothing is planned until a new VolumeAttributesClass is chosen.",
        choices: [choice],
      };
    }
    const route = routeTo(
      { claim, to, override, planId, undoing: to === state.current ? attemptedClass(state) : undefined },
      inventory,
    );
    const back = remedyOf({ type: "roll-back", to: state.current }, claim);
    return {
      ...route,
      title,
      choices: [choice, ...route.choices],
      followUps: to === state.current ? afterReturnTo(to, claim) : [back],
    };
  },
});
