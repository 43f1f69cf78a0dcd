"use strict";

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const data = JSON.parse(byId("data").textContent);

// The form's questions, in its order. A choice has a value for each, and so has the address.
const questions = {
	backend: "Devices",
	system: "System",
	release: "oneAPI release (`icpx --version` says which)",
	method: "Install with",
};
const groups = Object.keys(questions);
const options = {
	...data.choices,
	method: [
		{ value: "packages", label: "Packages" },
		{ value: "installer", label: "Installer" },
		{ value: "prefix", label: "No root" },
		{ value: "pip", label: "pip" },
		{ value: "easybuild", label: "EasyBuild" },
		{ value: "spack", label: "Spack" },
	],
};
// The numbered steps, in their order. A route takes those for which it has something to do.
const stages = {
	add: "Add the repository",
	environment: "Set oneAPI's environment",
	install: "Install the adapter",
	check: "Check a node that has a GPU",
	compile: "Compile and run a program",
};
const option = (group, value) => options[group].find((each) => each.value === value);
const label = (group, value) => option(group, value).label;
const address = (choice) => `?${new URLSearchParams(groups.map((group) => [group, choice[group]]))}`;

// Strings among the children become text, never markup. Empty ones are left out.
function element(tag, properties, ...children) {
	const made = Object.assign(document.createElement(tag), properties);

	made.append(...children.flat().filter(Boolean));
	return made;
}

const withCode = (text) => text.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));

// An item lists the values that it is for. A group that it or the choice leaves out is free.
function isFor(item, choice) {
	return Object.entries(item.for || {}).every(([group, list]) => !choice[group] || list.includes(choice[group]));
}

const runsOn = (build, system) => build.runs_on.includes(label("system", system));
const isTooOld = (build, system) => build.too_old.includes(label("system", system));

// Each choice under which there is something to install, the surest first.
const offers = [true, false].flatMap((sure) => data.builds.map((build) => {
	const system = build.for.system.filter((each) => !isTooOld(build, each) && runsOn(build, each) === sure);

	return { for: { ...build.for, system } };
})).filter((offer) => offer.for.system.length);
const works = (choice) => offers.some((offer) => isFor(offer, choice));

// The form

function buildForm() {
	const radios = (group) => options[group].map((each) => element("label", {},
		element("input", { type: "radio", name: group, value: each.value }), element("span", {}, each.label)));
	const families = [...new Set(options.system.map((each) => each.family))].map((family) =>
		element("optgroup", { label: family }, options.system.filter((each) => each.family === family)
			.map((each) => element("option", { value: each.value }, each.label))));

	document.forms[0].replaceChildren(...groups.map((group) => group === "system"
		? element("div", {}, element("label", { className: "legend", htmlFor: group }, questions[group]),
			element("select", { id: group, name: group }, families))
		: element("fieldset", { id: group }, element("legend", {}, withCode(questions[group])), radios(group))));
}

// A value is struck out when the site has nothing for it with the values above it.
function showForm(choice) {
	byId("system").value = choice.system;
	for (const radio of all("form input")) {
		const above = groups.slice(0, groups.indexOf(radio.name)).map((group) => [group, choice[group]]);

		radio.checked = radio.value === choice[radio.name];
		radio.classList.toggle("lacking", !works({ ...Object.fromEntries(above), [radio.name]: radio.value }));
	}
}

// Links

const plain = (text) => text.toLowerCase().replace(/[^a-z0-9]/g, "");

// The value that a link means by "CUDA", "nvidia", "2025.3.2", "Rocky 9" or "dnf-fc43".
function understand(group, given) {
	const release = group === "release" && /^v?(20\d\d\.\d{1,2})(\.|$)/.exec(given);
	const usual = plain(given).replace(/^(dnf|zypper|apt)(?=.)/, "").replace(/^(el|rocky|alma)(?=\d)/, "rhel")
		.replace(/^deb(?=\d)/, "debian").replace(/^fc(?=\d)/, "fedora");
	const named = (name) => options[group].find((each) =>
		[each.value, each.label, each.vendor].some((spelling) => spelling && plain(spelling) === name));

	return release ? release[1] : (named(plain(given)) || named(usual) || {}).value;
}

// A release that the page lacks has a true answer: no. Any other strange value has none.
function linkedValue(group, given) {
	const understood = understand(group, given);
	const value = understood || (/^[\w.-]{1,80}$/.test(given) ? given : "unknown");

	if (!option(group, value)) {
		options[group].push({ value, label: value, family: "Others", isStrange: !understood });
		buildForm();
	}
	return value;
}

// What the address leaves open is taken from the first offer that agrees with the rest.
function linkedChoice() {
	const query = new URLSearchParams(location.search);
	const choice = {};

	// Links to the first pages of a site have the installer among the systems.
	if (query.get("system") === "installer") {
		query.set("system", "other");
		query.set("method", "installer");
	}
	for (const group of groups.filter((each) => query.get(each)))
		choice[group] = linkedValue(group, query.get(group));

	const agreeing = (wanted) => offers.find((offer) => isFor(offer, wanted));
	const nearest = agreeing(choice) || agreeing({ ...choice, release: null }) || offers[0];
	// Most clusters run RHEL or a rebuild of it.
	const likeliest = (values) => values.find((value) => value.startsWith("rhel")) || values[0];

	return Object.fromEntries(groups.map((group) => [group, choice[group] || likeliest(nearest.for[group])]));
}

// The answer

function answerTo(choice, build) {
	const strange = groups.find((group) => option(group, choice[group]).isStrange);
	const backend = option("backend", choice.backend);
	const adapter = `${backend.title} adapter for oneAPI ${choice.release}`;
	const system = label("system", choice.system);

	if (strange)
		return ["maybe", "Choose again.", `Your link names the ${strange} “${choice[strange]}”, which this page does not know.`];
	if (backend.comes_with_oneapi)
		return ["maybe", "Not needed.", `Intel's oneAPI has its own ${backend.title} adapter, which ours never replaces.`
			+ (works(choice) ? " Go on only for a SYCL runtime that lacks it." : "")];
	if (!build)
		return ["no", "No.", `This site has no adapter for ${backend.label} with oneAPI ${choice.release} on ${system}`
			+ (works({ ...choice, method: null }) ? ` under “${label("method", choice.method)}”.` : ".")];
	if (isTooOld(build, choice.system))
		return ["no", "No.", `The ${adapter} on this site needs newer system libraries than ${system} has.`];
	if (runsOn(build, choice.system))
		return ["yes", "Yes.", `This site has the ${adapter}, and it fits ${system}.`];
	return ["maybe", "It depends on your system.",
		`This site has the ${adapter}. Compare what it needs with what you have; \`ldd --version\` prints your glibc.`];
}

function factsOf(build) {
	return element("dl", {}, [
		["GPU driver", build.driver, " or newer"],
		["Processor", build.machine],
		["glibc", build.glibc, " or newer"],
		["libstdc++ (GLIBCXX)", build.glibcxx, " or newer"],
		["Version", build.version],
		["This build runs on", build.runs_on.join(", ")],
		["Does not run on", build.too_old.join(", ")],
	].map(([name, value, suffix]) => value
		&& element("div", {}, element("dt", {}, name), element("dd", {}, value, element("span", {}, suffix)))));
}

function alternativesTo(choice) {
	return [
		["method", "Install it another way: "],
		["release", "Use a oneAPI release that this site serves: "],
	].flatMap(([group, words]) => {
		const links = options[group].map((each) => ({ ...choice, [group]: each.value })).filter(works)
			.map((other) => element("a", { href: address(other) }, label(group, other[group])));

		return links.length ? element("li", {}, links.flatMap((link, i) => [i ? ", " : words, link])) : [];
	});
}

function showWayOut(choice) {
	const { unavailable } = option("release", choice.release);

	byId("alternatives").replaceChildren(...alternativesTo(choice));
	if (unavailable)
		byId("alternatives").append(element("li", {}, `oneAPI ${choice.release} cannot have an adapter: ${unavailable}.`));
	byId("buildable").hidden = Boolean(unavailable);
	byId("build-command").textContent = `urpack install --backend ${choice.backend}`;
}

// The steps

function announce(text) {
	byId("announcement").textContent = text;
}

async function copy(button, code) {
	let copied = true;

	try {
		await navigator.clipboard.writeText(code.textContent);
	} catch {
		// A page that comes over plain HTTP, as inside many clusters, has no clipboard API.
		getSelection().selectAllChildren(code);
		copied = document.execCommand("copy");
	}
	button.textContent = copied ? "Copied" : "Selected";
	announce(button.textContent);
	setTimeout(() => {
		button.textContent = "Copy";
		announce("");
	}, 2000);
}

const paragraph = (className, text) => text && element("p", { className }, withCode(text));

function commandBlock(commands, purpose) {
	const code = element("code", {}, commands);
	const button = element("button", { type: "button", onclick: () => copy(button, code) }, "Copy");

	button.setAttribute("aria-label", `Copy the commands: ${purpose}`);
	return element("div", { className: "commands" }, button, element("pre", {}, code));
}

const keysOf = (step) => (step.keys || []).map((key) => element("p", { className: "key" },
	element("small", {}, `${key.role}: ${key.user}`), element("code", {}, key.fingerprint),
	element("small", {}, key.subkey)));

const bodyOf = (step, purpose) => [
	paragraph("notice", step.warning),
	paragraph("note", step.lead),
	step.commands && commandBlock(step.commands, step.title || purpose),
	paragraph("note", step.note),
];

const folded = (summary, step) => element("details", {}, element("summary", {}, summary), bodyOf(step));

// Of the steps that are alternatives to each other, the first is shown and the others are folded.
function stageItem(title, steps) {
	const others = steps.filter((step) => step.alternative).slice(1);
	const partsOf = (step) => {
		if (others.includes(step))
			return folded(`Or instead: ${step.title}`, step);
		return step.keys ? [...keysOf(step), folded(step.title, step)] : bodyOf(step, title);
	};

	return element("li", { className: "step" }, element("h3", {}, title), steps.flatMap(partsOf));
}

function routeList(route, choice) {
	const steps = route.steps.filter((step) => isFor(step, choice));
	const used = Object.keys(stages).filter((stage) => steps.some((step) => step.stage === stage));

	return element("ol", { id: route.id },
		used.map((stage) => stageItem(stages[stage], steps.filter((step) => step.stage === stage))));
}

// The files and the tables

function showFiles(choice, routes) {
	const has = (list, value) => (list || "").split(" ").includes(value);
	const suits = ({ backend, release, routes: ids, tooOld }) =>
		(backend || choice.backend) === choice.backend && (release || choice.release) === choice.release
		&& routes.some((route) => has(ids, route.id)) && !has(tooOld, choice.system);
	const rows = all(".files tbody tr");

	for (const row of rows)
		row.hidden = Boolean(choice) && !suits(row.dataset);
	byId("all-files").hidden = !rows.some((row) => row.hidden);
	byId("file-table").hidden = rows.every((row) => row.hidden);
	if (!choice)
		byId("which-files").textContent = "All files, newest first.";
	else if (routes.length)
		byId("which-files").textContent = "The files for your choice, newest first.";
	else
		byId("which-files").textContent = "None of this site's files is for your choice.";
}

// A cell is its text and a detail. A phone shows a label in place of the column's heading.
function fillTable(id, headings, rows) {
	const cell = ([text, detail], column) => {
		const made = element("td", {}, text || (detail ? "" : "–"), " ", detail && element("small", {}, detail));

		made.dataset.label = headings[column];
		return made;
	};

	byId(id).append(
		element("thead", {}, element("tr", {}, ["oneAPI", ...headings].map((text) => element("th", { scope: "col" }, text)))),
		element("tbody", {}, rows.map(([release, ...cells]) =>
			element("tr", {}, element("th", { scope: "row" }, release), cells.map(cell)))));
}

function adapterRow(release, backend) {
	const builds = data.builds.filter((build) => isFor(build, { release, backend: backend.value }));
	const distinct = (key) => [...new Set(builds.map((build) => build[key]).filter(Boolean))];
	const served = (system, method) =>
		builds.some((build) => isFor(build, { system: system.value, method }) && runsOn(build, system.value));
	const systems = (test) => options.system.filter(test).map((system) => system.label).join(", ");
	const byFile = systems((system) => served(system) && !served(system, "packages"));

	return builds.length && [
		release,
		[backend.title, distinct("machine").join(", ")],
		[distinct("driver").join(" or ")],
		[systems((system) => served(system, "packages")), byFile && `No rpm or deb, but another way: ${byFile}`],
		[systems((system) => system.is_known && !served(system))],
	];
}

function showCompatibility() {
	const offered = options.release.filter((each) => data.builds.some((build) => isFor(build, { release: each.value })));

	fillTable("adapters", ["Adapter", "Minimum driver", "Runs on", "Left out"],
		offered.flatMap((release) => options.backend.map((backend) => adapterRow(release.value, backend))).filter(Boolean));
	fillTable("sources", ["intel/llvm", "UMF", "Checked"], offered.filter((release) => release.checked)
		.map((release) => [release.value, [release.source], [release.umf], [release.checked, release.note]]));
	byId("compatibility").hidden = false;
}

function show(choice) {
	const builds = data.builds.filter((each) => isFor(each, choice));
	const build = builds.find((each) => !isTooOld(each, choice.system)) || builds[0];
	const [verdict, headline, reason] = answerTo(choice, build);
	const routes = works(choice) ? data.routes.filter((route) => isFor(route, choice)) : [];

	showForm(choice);
	byId("answer").replaceChildren(element("p", { className: verdict }, element("strong", {}, headline), " ", withCode(reason)));
	byId("facts").replaceChildren(...(build ? [factsOf(build)] : []));
	byId("routes").replaceChildren(...routes.map((route) => routeList(route, choice)));
	byId("way-out").hidden = verdict !== "no";
	showWayOut(choice);
	showFiles(choice, routes);
}

// The address always holds the whole choice, so that a link means the same after a later publish.
function followAddress() {
	const choice = linkedChoice();

	history.replaceState(null, "", address(choice) + location.hash);
	show(choice);
}

function followForm() {
	const choice = Object.fromEntries(new FormData(document.forms[0]));

	history.pushState(null, "", address(choice));
	show(choice);
	announce(byId("answer").textContent);
}

byId("verify").append(...data.verify.map((step) =>
	element("div", { className: "step" }, step.title && element("h3", {}, step.title), keysOf(step), bodyOf(step))));
byId("verify").hidden = false;
byId("all-files").addEventListener("click", () => showFiles());
if (!offers.length) {
	byId("no-script").textContent = "This site has no adapter yet.";
	byId("way-out").hidden = false;
} else {
	byId("no-script").remove();
	byId("picker").hidden = false;
	showCompatibility();
	buildForm();
	document.forms[0].addEventListener("change", followForm);
	addEventListener("popstate", followAddress);
	followAddress();
}
