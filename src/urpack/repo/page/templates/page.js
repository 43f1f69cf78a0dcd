"use strict";

const groups = ["backend", "system", "release", "method"];
const form = document.querySelector("form");
const all = (selector) => [...document.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const controls = (group) => all(`#${group} input, #${group} option`);
const control = (group, value) => controls(group).find((each) => each.value === value);
const label = (each) => (each.closest("label") || each).textContent;
const address = (choice) => `?${new URLSearchParams(groups.map((group) => [group, choice[group]]))}`;

// The answers under which there is something to install, the surest first.
const offers = [...all(".answer .yes"), ...all(".answer .maybe")];

// An element lists the values that it is for. A group that it or the choice leaves out is free.
function isFor(element, choice) {
	return groups.every((group) => {
		const list = element.dataset[group];

		return list === undefined || !choice[group] || list.split(" ").includes(choice[group]);
	});
}

const works = (choice) => offers.some((offer) => isFor(offer, choice));

// A link may name what this site has never heard of. It then gets an answer, not another choice.
function addControl(group, value) {
	const last = controls(group).pop();
	const row = last.closest("label") || last;
	const added = row.cloneNode(true);

	(added.querySelector("span") || added).textContent = value;
	(added.querySelector("input") || added).value = value;
	row.after(added);
}

// What the address leaves open is taken from the first offer that agrees with the rest.
function linkedChoice() {
	const query = new URLSearchParams(location.search);
	const choice = {};

	for (const group of groups)
		if (query.get(group))
			choice[group] = /^[\w.-]{1,80}$/.test(query.get(group)) ? query.get(group) : "unknown";
	if (choice.release)
		choice.release = choice.release.replace(/^(\d+\.\d+)\..*/, "$1");
	// Earlier pages had the installer among the systems.
	if (choice.system === "installer")
		Object.assign(choice, { system: "other", method: "installer" });

	const nearest = offers.find((offer) => isFor(offer, choice)) || offers[0];

	for (const group of groups)
		choice[group] = choice[group] || nearest.dataset[group].split(" ")[0];
	return choice;
}

function listAlternatives(choice) {
	byId("alternatives").textContent = "";
	for (const [group, words] of [
		["method", "Install it another way: "],
		["release", "Use a oneAPI release that this site serves: "],
	]) {
		const others = controls(group).filter((each) => works({ ...choice, [group]: each.value }));
		const item = document.createElement("li");

		for (const other of others) {
			const link = document.createElement("a");

			link.href = address({ ...choice, [group]: other.value });
			link.textContent = label(other);
			item.append(item.firstChild ? ", " : words, link);
		}
		if (others.length)
			byId("alternatives").append(item);
	}
}

function show(choice) {
	for (const group of groups) {
		if (!control(group, choice[group]))
			addControl(group, choice[group]);
		for (const each of all(`[data-chosen=${group}]`))
			each.textContent = label(control(group, choice[group]));
	}
	byId("system").value = choice.system;
	for (const radio of all("form input")) {
		const above = groups.slice(0, groups.indexOf(radio.name)).map((group) => [group, choice[group]]);

		radio.checked = radio.value === choice[radio.name];
		radio.classList.toggle("lacking", !works(Object.fromEntries([...above, [radio.name, radio.value]])));
	}
	for (const element of all("[data-backend], [data-system], [data-release]"))
		element.hidden = !isFor(element, choice);
	byId("nothing").hidden = all(".answer[data-backend]").some((answer) => !answer.hidden);
	byId("by-method").hidden = !works({ ...choice, method: null });
	byId("routes").hidden = !works(choice);
	byId("way-out").hidden = works(choice);
	byId("buildable").hidden = byId("buildable").dataset.but.split(" ").includes(choice.release);
	listAlternatives(choice);
}

function announce(text) {
	document.getElementById("announcement").textContent = text;
}

async function copy(button) {
	const code = button.parentElement.querySelector("pre code");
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

// The address always holds the whole choice, so that a link means the same after a later publish.
function followAddress() {
	const choice = linkedChoice();

	history.replaceState(null, "", address(choice) + location.hash);
	show(choice);
}

function followForm() {
	const choice = Object.fromEntries(new FormData(form));

	history.pushState(null, "", address(choice));
	show(choice);
	announce(document.querySelector(".answer:not([hidden]) p:not([hidden])").textContent);
}

if (offers.length) {
	for (const element of all(".unscripted"))
		element.hidden = true;
	byId("picker").hidden = byId("filtered").hidden = false;
	byId("sources").before(byId("adapters"));
	form.addEventListener("change", followForm);
	addEventListener("popstate", followAddress);
	followAddress();
}
for (const button of all(".step button")) {
	button.hidden = false;
	button.addEventListener("click", () => copy(button));
}
