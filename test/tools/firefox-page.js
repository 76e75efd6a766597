// Runs inside the playground's page, for firefox.test.ts.
const find = (selector) => document.querySelector(selector)

async function until(isTrue) {
  while (!isTrue()) await new Promise((wake) => setTimeout(wake, 20))
}

async function digestOn(engine) {
  find(`[name=${engine}]`).click()
  await until(() => find('#screen').ariaBusy === 'false')
  if (find('#failure').textContent) throw new Error(find('#failure').textContent)
  const { data } = find('#picture').getContext('2d').getImageData(0, 0, 320, 180)
  return btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.digest('SHA-256', data))))
}

async function visit() {
  await until(() => find('#verdict').textContent)
  find('#size').value = '320'
  find('#size').dispatchEvent(new Event('change'))
  const digests = {}
  for (const engine of ['interpreter', 'threads', 'wasm']) digests[engine] = await digestOn(engine)

  find('#screen').dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter' }))
  await until(() => find('#finding').textContent !== 'Probing…')
  find('#share').click()
  await until(() => location.hash.includes('/'))
  return { digests, finding: find('#finding').textContent, hash: location.hash }
}

const report = (seen) => fetch('/report', { method: 'POST', body: JSON.stringify(seen) })
addEventListener('error', ({ message }) => report({ error: message }))
visit().then(report, (error) => report({ error: String(error) }))
