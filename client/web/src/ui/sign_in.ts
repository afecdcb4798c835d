import { Rights, TokenService } from "terrane/v1/token_service_pb";
import { WorldService } from "terrane/v1/world_service_pb";
import { call, Code, hasCode } from "../api/calls";
import { setToken, token } from "../api/token";
import type { View } from "../view";
import { byId } from "./dom";

export async function rightsTo(world: string): Promise<Rights> {
  return (await call(TokenService.method.getCaller, { world })).rights;
}

/** The promise is for the dialog being cancelled, since a token starts the page again. */
export function askForToken(why = ""): Promise<unknown> {
  const dialog = byId<HTMLDialogElement>("sign-in");
  if (!dialog.open) {
    byId("sign-in-error").textContent = why;
    dialog.showModal();
  }
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}

/** Another token may see other worlds and species, so the page starts again with it. */
async function use(secret: string): Promise<void> {
  const before = token();
  try {
    if (/[^!-~]/.test(secret)) throw new Error("A token has no spaces or accents.");
    if (secret && !isSecureContext && !byId<HTMLInputElement>("tunnel").checked) {
      throw new Error("The token could be read on its way to the server. Open this page with https://.");
    }
    setToken(secret);
    await call(WorldService.method.listWorlds, { pageSize: 1 });
    location.reload();
  } catch (error) {
    setToken(before);
    byId("sign-in-error").textContent = (error as Error).message;
  }
}

/** Returns false if the server wants a token first, and then asks for one. */
export async function signIn(): Promise<boolean> {
  byId("in-clear").hidden = isSecureContext;
  byId("token").onclick = () => askForToken();
  byId("sign-in-cancel").onclick = () => byId<HTMLDialogElement>("sign-in").close();
  byId("sign-in").onsubmit = (event) => {
    event.preventDefault();
    void use(byId<HTMLInputElement>("secret").value.trim());
  };
  try {
    const { tokensRequired, rights } = await call(TokenService.method.getCaller, {});
    byId("token").hidden = !tokensRequired;
    if (rights >= Rights.READ || token()) return true;
    askForToken();
  } catch (error) {
    if (!hasCode(error, Code.unauthenticated)) throw error;
    byId("token").hidden = false;
    askForToken((error as Error).message);
  }
  return false;
}

/** Offers only what the token may do, and asks for another when it ends. */
export async function followRights(view: View): Promise<void> {
  view.addEventListener("refused", () => askForToken("The token has expired or was revoked."));
  byId("new").hidden = (await rightsTo("*")) < Rights.ADMIN;
}
