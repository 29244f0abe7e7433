"use strict";
// Starts one `krender lsp` for each workspace folder, and shows what a file renders to.
var __createBinding = (this && this.__createBinding) || (Object.create ? (function(o, m, k, k2) {
    if (k2 === undefined) k2 = k;
    var desc = Object.getOwnPropertyDescriptor(m, k);
    if (!desc || ("get" in desc ? !m.__esModule : desc.writable || desc.configurable)) {
      desc = { enumerable: true, get: function() { return m[k]; } };
    }
    Object.defineProperty(o, k2, desc);
}) : (function(o, m, k, k2) {
    if (k2 === undefined) k2 = k;
    o[k2] = m[k];
}));
var __setModuleDefault = (this && this.__setModuleDefault) || (Object.create ? (function(o, v) {
    Object.defineProperty(o, "default", { enumerable: true, value: v });
}) : function(o, v) {
    o["default"] = v;
});
var __importStar = (this && this.__importStar) || (function () {
    var ownKeys = function(o) {
        ownKeys = Object.getOwnPropertyNames || function (o) {
            var ar = [];
            for (var k in o) if (Object.prototype.hasOwnProperty.call(o, k)) ar[ar.length] = k;
            return ar;
        };
        return ownKeys(o);
    };
    return function (mod) {
        if (mod && mod.__esModule) return mod;
        var result = {};
        if (mod != null) for (var k = ownKeys(mod), i = 0; i < k.length; i++) if (k[i] !== "default") __createBinding(result, mod, k[i]);
        __setModuleDefault(result, mod);
        return result;
    };
})();
Object.defineProperty(exports, "__esModule", { value: true });
exports.activate = activate;
exports.deactivate = deactivate;
const vscode = __importStar(require("vscode"));
const node_1 = require("vscode-languageclient/node");
const SCHEME = "krender";
const FILES = "**/{*.yaml,*.yml,*.json,*.tpl,*.env,Kustomization,krender.toml}";
/** Each client registers the commands of its server, and VS Code takes a command only once. So `activate` does that. */
class Client extends node_1.LanguageClient {
    registerFeature(feature) {
        if (!("registrationType" in feature && feature.registrationType.method === node_1.ExecuteCommandRequest.method)) {
            super.registerFeature(feature);
        }
    }
}
const clients = new Map();
async function start(folder) {
    const command = vscode.workspace.getConfiguration("krender").get("path", "krender");
    // In brackets, a character of the folder's name is no part of the glob's syntax.
    const top = folder.uri.fsPath.replaceAll("\\", "/").replace(/[*?{}[\]]/g, "[$&]");
    const documentSelector = [{ scheme: "file", pattern: `${top}/${FILES}` }];
    const client = new Client("krender", { command, args: ["lsp"], options: { cwd: vscode.env.appRoot } }, {
        documentSelector,
        workspaceFolder: folder,
    });
    clients.set(folder.uri.toString(), client);
    await client.start();
}
async function stop(folder) {
    const client = clients.get(folder.uri.toString());
    clients.delete(folder.uri.toString());
    await client?.stop();
}
function clientOf(file) {
    const folder = file && vscode.workspace.getWorkspaceFolder(file);
    return folder && clients.get(folder.uri.toString());
}
/** A preview's URI has the file in its query, and the part in its fragment. */
class Previews {
    changes = new vscode.EventEmitter();
    onDidChange = this.changes.event;
    async provideTextDocumentContent(uri, token) {
        const request = { command: "krender.render", arguments: [uri.query] };
        const client = clientOf(vscode.Uri.parse(uri.query));
        const preview = await client?.sendRequest(node_1.ExecuteCommandRequest.type, request, token);
        if (!preview) {
            return "# This file is in no folder of the workspace.\n";
        }
        return preview[uri.fragment] || "No differences from the last commit.\n";
    }
    refresh() {
        for (const document of vscode.workspace.textDocuments) {
            if (document.uri.scheme === SCHEME) {
                this.changes.fire(document.uri);
            }
        }
    }
    async show(part, file = vscode.window.activeTextEditor?.document.uri) {
        if (!file) {
            return;
        }
        const path = file.path + (part === "diff" ? ".diff" : ".rendered.yaml");
        const uri = vscode.Uri.from({ scheme: SCHEME, path, query: file.toString(), fragment: part });
        this.changes.fire(uri);
        await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false });
    }
}
async function fetchMissing() {
    const own = clientOf(vscode.window.activeTextEditor?.document.uri);
    const asked = own ? [own] : [...clients.values()];
    const progress = { location: vscode.ProgressLocation.Notification, title: "krender: fetching", cancellable: true };
    await vscode.window.withProgress(progress, (_, token) => Promise.all(asked.map((client) => client.sendRequest(node_1.ExecuteCommandRequest.type, { command: "krender.fetch" }, token))));
}
async function activate(context) {
    const previews = new Previews();
    context.subscriptions.push(vscode.workspace.registerTextDocumentContentProvider(SCHEME, previews), vscode.workspace.onDidSaveTextDocument(() => previews.refresh()), vscode.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => Promise.all([...removed.map(stop), ...added.map(start)])), vscode.commands.registerCommand("krender.showRendered", () => previews.show("rendered")), vscode.commands.registerCommand("krender.showDiff", () => previews.show("diff")), vscode.commands.registerCommand("krender.fetchMissing", fetchMissing), 
    // The server's code actions name these two.
    vscode.commands.registerCommand("krender.fetch", fetchMissing), vscode.commands.registerCommand("krender.show", async (file) => {
        await previews.show("diff", vscode.Uri.parse(file));
        await previews.show("rendered", vscode.Uri.parse(file));
    }));
    await Promise.all((vscode.workspace.workspaceFolders ?? []).map(start));
}
async function deactivate() {
    await Promise.all([...clients.values()].map((client) => client.stop()));
}
