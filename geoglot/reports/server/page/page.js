// Whatever comes from the text or the model goes into the page as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const input = byId("text");

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function percent(share) {
  if (share < 0.005) return "<1%";
  return share >= 0.995 ? ">99%" : `${Math.round(share * 100)}%`;
}

const km = (distance) =>
  `${distance.toLocaleString("en", { maximumFractionDigits: distance < 10 ? 1 : 0 })} km`;

function showBars(list, rows) {
  list.parentElement.hidden = rows.length === 0;
  list.replaceChildren(
    ...rows.map(([label, share]) => {
      const row = element("li", element("span", label), element("span", percent(share)));
      row.style.setProperty("--share", `${share * 100}%`);
      return row;
    }),
  );
}

function effectOf(word, answer) {
  const effects = [];
  if (word.moved_km !== null) {
    const to = word.place_without === answer.place ? "" : `, to near ${word.place_without}`;
    effects.push(`the point moves ${km(word.moved_km)}${to}`);
  }
  if (word.country_probability_without !== null) {
    const [before, after] = [answer.country_probability, word.country_probability_without];
    const country = answer.country_names[answer.country];
    effects.push(`${country} goes from ${percent(before)} to ${percent(after)}`);
  }
  return `Without “${word.word}”, ${effects.join(", and ")}.`;
}

function showWords(answer) {
  const words = answer.explanation;
  byId("explanation").hidden = words.length === 0;
  if (words.length === 0) return;
  const strongest = words.reduce((a, b) => (b.influence > a.influence ? b : a));
  const characters = [...answer.text]; // The offsets count code points, not UTF-16 units.
  const pieces = [];
  let done = 0;
  for (const word of words) {
    const mark = element("mark", word.word);
    const strength = word.influence / Math.max(strongest.influence, 0.1);
    mark.style.setProperty("--strength", 0.6 * strength ** 1.5);
    mark.title = effectOf(word, answer);
    pieces.push(characters.slice(done, word.start).join(""), mark);
    done = word.end;
  }
  byId("words").replaceChildren(...pieces, characters.slice(done).join(""));
  byId("strongest").textContent = effectOf(strongest, answer);
}

function placeOf(answer) {
  if (answer.radius_km === null) return answer.country_names[answer.country];
  return answer.place === null ? "too unsure to name a place" : `near ${answer.place}`;
}

function showAnswer(answer) {
  const radius = answer.radius_km === null ? "" : `within ${km(answer.radius_km)}, ${answer.how_often}`;
  const details = [];
  if (answer.lat !== null) details.push(`${answer.lat.toFixed(2)}, ${answer.lon.toFixed(2)}`);
  if (answer.language !== null) details.push(`language: ${answer.language}`);
  byId("heading").textContent = answer.text.trim() ? "Best guess" : "With no text to go on";
  byId("place").textContent = placeOf(answer);
  byId("details").textContent = `${radius}\n${details.join(" · ")}`.trim();
  showBars(
    byId("countries"),
    Object.entries(answer.countries).map(([code, share]) => [answer.country_names[code], share]),
  );
  showBars(byId("places"), answer.places.map((area) => [area.place, area.probability]));
  showWords(answer);
}

async function showMap(picture, answer) {
  const map = byId("map");
  const previous = map.src;
  map.src = URL.createObjectURL(picture);
  map.alt = `Map: ${placeOf(answer)}, within ${km(answer.radius_km)}`;
  await map.decode();
  map.hidden = false;
  URL.revokeObjectURL(previous);
}

async function post(path, text) {
  const response = await fetch(path, { method: "POST", body: text }).catch(() => {
    throw new Error("The server does not answer. Is geoglot serve still running?");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

// One request at a time, always for the newest text: answers cannot arrive out of order, and fast
// typing cannot queue up work.
let following = false;
async function follow() {
  if (following) return;
  following = true;
  document.body.ariaBusy = "true";
  let text;
  while (text !== input.value) {
    text = input.value;
    try {
      const answer = await (await post("answer", text)).json();
      showAnswer(answer);
      if (answer.radius_km !== null) await showMap(await (await post("map", text)).blob(), answer);
      byId("problem").hidden = true;
    } catch (error) {
      byId("problem").textContent = error.message;
      byId("problem").hidden = false;
    }
  }
  document.body.ariaBusy = "false";
  following = false;
}

input.addEventListener("input", follow);
for (const button of byId("examples").children) {
  button.addEventListener("click", () => {
    input.value = button.textContent;
    follow();
  });
}
follow();
