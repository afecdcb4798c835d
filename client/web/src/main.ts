import { SchemaService } from "terrane/v1/schema_service_pb";
import { call, Code, hasCode } from "./api/calls";
import { Editor } from "./editor/editor";
import { Importer } from "./files/importer";
import { Stage } from "./scene/stage";
import { Toolbox } from "./tools/toolbox";
import { byId } from "./ui/dom";
import { Flight } from "./ui/flight";
import { connectLegend } from "./ui/legend";
import { readLink } from "./ui/link";
import { connectPlaceNames } from "./ui/place_names";
import { askForToken, followRights, signIn } from "./ui/sign_in";
import { connectSplitter } from "./ui/splitter";
import { notify, showState } from "./ui/status";
import { connectViewBar } from "./ui/view_bar";
import { WorldMenu } from "./ui/world_menu";
import { View } from "./view";

async function followLink(view: View, hash: string): Promise<void> {
  const { options, pose } = readLink(hash);
  view.writesLink = false;
  try {
    await view.open(options, pose);
  } catch (error) {
    if (hasCode(error, Code.unauthenticated, Code.permissionDenied)) {
      history.replaceState(null, "", hash); // With a token, the page starts again at this address.
      await askForToken(`The world "${options.world}" needs a token with rights to it.`);
    }
    if (view.world || hasCode(error, Code.unavailable) || (!options.world && !pose && !options.time)) throw error;
    notify((error as Error).message);
    await view.open({ ...options, world: hasCode(error, Code.outOfRange) ? options.world : "", time: undefined });
  } finally {
    view.writesLink = true;
  }
}

async function start(): Promise<void> {
  if (!(await signIn())) return showState("disconnected", "Needs a token");
  const { tables } = await call(SchemaService.method.getRecipeSchema, {});
  const stage = new Stage(byId("scene"));
  const flight = new Flight(stage);
  const view = new View(stage, flight);
  const editor = new Editor(view, tables);
  const toolbox = new Toolbox(view, flight, editor, tables);
  const menu = new WorldMenu(view, tables, () => (editor.isOpen = true));
  new Importer(view, editor, menu, tables, () => toolbox.choose("fly"));
  connectViewBar(view);
  connectLegend(view);
  connectPlaceNames(stage);
  connectSplitter();
  await followRights(view);
  addEventListener("hashchange", ({ newURL }) => followLink(view, new URL(newURL).hash));
  await followLink(view, location.hash);
}

addEventListener("unhandledrejection", (event) => notify(event.reason.message));
addEventListener("error", ({ error }) => error && notify(error.message));
start().catch((error: Error) => {
  showState("disconnected", "Stopped");
  Object.assign(byId("fatal"), { textContent: `The viewer could not start. ${error.message}`, hidden: false });
});
