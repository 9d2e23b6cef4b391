// signals.js has the words for every signal of snapshot/signal.go, in both languages. A new signal needs no other
// change to the page. One that is missing here is shown by the crawler's own sentence.
//
// says words the finding. It gets the signal's numbers: n and of as text, and the signal itself. The page adds a link to
// the signal's original, if it has one. remedy tells the owner how to clear it.

const SIGNALS = {
  // Signs: the server stays listed, and its people are not believed.
  "unlisted-players": {
    en: {
      says: (n, of, { count }) =>
        count ? `It claims ${of} players and lists ${n}.` : `It claims ${of} players, but its player list is empty or does not reach the crawler.`,
      remedy: "Let the player list through the firewall, and remove whatever inflates the count.",
    },
    ru: {
      says: (n, of, { count }) =>
        count ? `Заявлено игроков: ${of}, а показано ${n}.` : `Заявлено игроков: ${of}, но их список пуст или не доходит до робота.`,
      remedy: "Пропускайте запрос списка игроков через файрвол и уберите то, что накручивает онлайн.",
    },
  },
  "invented-players": {
    en: {
      says: (n, of) => `Players whose time says that they were there at the last crawl, but who were not in its list: ${n} of ${of}.`,
      remedy: "Remove whatever invents players. The sign goes when its people carry over from one crawl to the next, or when it is empty.",
    },
    ru: {
      says: (n, of) => `Игроков, которые, судя по времени в игре, были здесь при прошлом обходе, но в списке не значились: ${n} из ${of}.`,
      remedy: "Уберите то, что выдумывает игроков. Признак снимется, когда игроки будут сохраняться от обхода к обходу или сервер опустеет.",
    },
  },
  "blank-names": {
    en: {
      says: (n, of) => `Players without a name: ${n} of ${of}.`,
      remedy: "Let the player list show the real names, and remove whatever hides or invents them.",
    },
    ru: {
      says: (n, of) => `Игроков без имени: ${n} из ${of}.`,
      remedy: "Показывайте в списке игроков настоящие имена и уберите то, что их скрывает или выдумывает.",
    },
  },
  "copied-players": {
    en: {
      says: (n, of) => `Players who are those of another server: ${n} of ${of}.`,
      remedy: "This clears when it shows people of its own. If the other server is the copy, ask the operator to block that one or to exempt this one.",
    },
    ru: {
      says: (n, of) => `Игроков, совпадающих с игроками другого сервера: ${n} из ${of}.`,
      remedy: "Это пройдёт, когда он покажет своих игроков. Если копия — другой сервер, попросите оператора заблокировать тот или сделать исключение для этого.",
    },
  },
  "no-handshake": {
    en: {
      says: () => "It answers queries, but not the first step of joining.",
      remedy: "Let getchallenge through the firewall, also from data centres.",
    },
    ru: {
      says: () => "Отвечает на запросы, но не на начало подключения.",
      remedy: "Пропускайте getchallenge через файрвол, в том числе из дата-центров.",
    },
  },
  "repeated-names": {
    en: {
      says: (n, of) => `${n} ports of its IP address share few names (${of}), and this one shows no people and no challenge of its own.`,
      remedy: "Give it a name of its own.",
    },
    ru: {
      says: (n, of) => `Портов с повторяющимися названиями на его IP-адресе: ${n}, а названий всего ${of}. Своих игроков и своего ответа на подключение у него нет.`,
      remedy: "Дайте ему собственное название.",
    },
  },
  "sort-trick-host": {
    en: {
      says: (n, of) =>
        `${n} of the ${of} servers on its IP address start their names with a control character, and this one shows no people and no challenge of its own.`,
      remedy: "Remove the invisible character from the start of the servers' names (hostname).",
    },
    ru: {
      says: (n, of) =>
        `Серверов на его IP-адресе с управляющим символом в начале названия: ${n} из ${of}. Своих игроков и своего ответа на подключение у него нет.`,
      remedy: "Уберите невидимый символ из начала названий серверов (hostname).",
    },
  },

  // Proofs: the server is left out. copied-players and sort-trick-host can be proofs too.
  "impossible-count": {
    en: {
      says: (n, of) => `It reports ${n} players, and the engine holds ${of}.`,
      remedy: "Switch off whatever inflates the count.",
    },
    ru: {
      says: (n, of) => `Заявлено игроков: ${n}, а движок вмещает ${of}.`,
      remedy: "Отключите накрутку онлайна.",
    },
  },
  redirect: {
    en: {
      says: (n, of) => `It sent the player elsewhere in ${n} of ${of} tries to join.`,
      remedy: "Switch the redirect off, or close this port and list the server that it leads to.",
    },
    ru: {
      says: (n, of) => `Попыток подключения с перенаправлением на другой адрес: ${n} из ${of}.`,
      remedy: "Отключите перенаправление или закройте этот порт и добавьте в список сервер, на который он ведёт.",
    },
  },
  "canned-challenge": {
    en: {
      says: () => "It answers a join with the fixed reply of a known fake-server program.",
      remedy: "Run a real game server on this port.",
    },
    ru: {
      says: () => "На подключение даёт заготовленный ответ известной программы для поддельных серверов.",
      remedy: "Запустите на этом порту настоящий игровой сервер.",
    },
  },
  "frozen-roster": {
    en: {
      says: (n, _, { of = 0 }) => `The connection times of its players (${n}) have not moved for ${duration(of)}.`,
      remedy: "Remove whatever invents players or replays an old player list.",
    },
    ru: {
      says: (n, _, { of = 0 }) => `Время в игре у всех игроков (${n}) стоит на месте. Срок: ${duration(of)}.`,
      remedy: "Уберите то, что выдумывает игроков или повторяет их старый список.",
    },
  },
  farm: {
    en: {
      says: (n) => `Servers that answer on its IP address: ${n}. That is more than this list takes from one host.`,
      remedy: "Close the ports that have no real server, or move some of the servers to another IP address.",
    },
    ru: {
      says: (n) => `Серверов на его IP-адресе: ${n}. Столько с одного адреса этот список не принимает.`,
      remedy: "Закройте порты, на которых нет настоящих серверов, или перенесите часть серверов на другой IP-адрес.",
    },
  },
  "same-engine": {
    en: {
      says: (n) => `It is one of ${n} addresses of the same server.`,
      remedy: "A server is listed at one address. If you want this one, close the others.",
    },
    ru: {
      says: (n) => `Это один из адресов одного и того же сервера, всего их ${n}.`,
      remedy: "Сервер попадает в список с одним адресом. Если нужен именно этот, закройте остальные.",
    },
  },
};
