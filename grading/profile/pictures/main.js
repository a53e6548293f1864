// In a notebook's frame, a link to a part of this page would open the notebook's own address.
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.addEventListener('click', (event) => {
    if (window.self === window.top) return;
    event.preventDefault();
    document.querySelector(link.getAttribute('href')).scrollIntoView();
  });
}

for (const card of document.querySelectorAll('[data-picture]')) {
  const portrait = JSON.parse(document.getElementById(card.dataset.portrait).textContent);
  card.querySelector('h3').append(element('span', {class: 'badge absent'}, `block ${portrait.at}`));
  pictures[card.dataset.picture](card, portrait);
}
