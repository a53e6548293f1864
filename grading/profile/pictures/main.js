for (const card of document.querySelectorAll('[data-picture]')) {
  const portrait = JSON.parse(document.getElementById(card.dataset.portrait).textContent);
  card.querySelector('h3').append(element('span', {class: 'badge absent'}, `block ${portrait.at}`));
  pictures[card.dataset.picture](card, portrait);
}
