// Finds conda-forge's Mesa, and starts this program again so that it can be loaded.
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'

export const MESA = resolve(process.env.MESA ?? join(import.meta.dirname, '../../../.cache/mesa'))

export const INSTALL_MESA = `llvmpipe is not installed. On Linux, get conda-forge's build with
  micromamba create -y -p "$PWD/.cache/mesa" -c conda-forge mesa-llvmpipe=26.2.3 libegl libgles
or set MESA to a prefix that holds those packages.`

export const hasMesa = () => existsSync(join(MESA, 'lib/libEGL_mesa.so.0'))

/** Mesa needs a newer C++ library than the system's, and that has to be found before Node starts. */
export function restartWithMesa() {
  const libraries = join(MESA, 'lib')
  if (process.env.LD_LIBRARY_PATH === libraries) return
  const env = {
    ...process.env,
    LD_LIBRARY_PATH: libraries,
    __EGL_VENDOR_LIBRARY_DIRS: join(MESA, 'share/glvnd/egl_vendor.d'),
    MESA_SHADER_CACHE_DISABLE: 'true',
  }
  const args = [...process.execArgv, ...process.argv.slice(1)]
  process.exit(spawnSync(process.execPath, args, { env, stdio: 'inherit' }).status ?? 1)
}
