const wipe = document.querySelector(".wipe");
wipe.querySelector("input").oninput = (event) => wipe.style.setProperty("--at", event.target.value + "%");
document.querySelectorAll("select").forEach((select, side) => {
  select.onchange = () => {
    wipe.querySelectorAll("img")[side].src = document.getElementById(select.value).src;
  };
  select.onchange();
});
