// Shortest paths from the first town, as a contestant would write it.
#include <bits/stdc++.h>
using namespace std;
typedef long long ll;

int main() {
    ios::sync_with_stdio(false);
    cin.tie(nullptr);
    int n, m;
    cin >> n >> m;
    vector<vector<pair<int, ll>>> roads(n);
    for (int i = 0; i < m; i++) {
        int a, b;
        ll length;
        cin >> a >> b >> length;
        roads[a].push_back({b, length});
        roads[b].push_back({a, length});
    }
    vector<ll> best(n, LLONG_MAX);
    priority_queue<pair<ll, int>, vector<pair<ll, int>>, greater<>> open;
    open.push({best[0] = 0, 0});
    while (!open.empty()) {
        auto [distance, town] = open.top();
        open.pop();
        if (distance > best[town]) continue;
        for (auto [next, length] : roads[town])
            if (distance + length < best[next]) open.push({best[next] = distance + length, next});
    }
    sort(best.begin(), best.end());
    for (ll distance : best) cout << distance << '\n';
}
